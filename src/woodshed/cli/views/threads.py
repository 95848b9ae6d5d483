"""A run, request by request."""

from rich.console import Group, RenderableType

from woodshed.cli.views.terminal import diff_text, fields, plain, prose, show
from woodshed.core import wording
from woodshed.core.events import Action, Status
from woodshed.core.runs import Outcome
from woodshed.core.text import count, one_line
from woodshed.core.threads import AgentAction, Exchange, HandEdit, Thread

_ACTIONS_SHOWN = 6


def show_thread(thread: Thread) -> None:
    run = thread.run
    about = (run.id, run.source, run.user, wording.period(run.started_at, run.ended_at))
    cited = "\n".join(f"{key[:8]} {one_line(title, 76)}" for key, title in thread.findings.items())
    unseen = "cannot be observed without `woodshed observe --watch`"
    show(
        fields(
            [
                ("Run", " · ".join(filter(None, about))),
                ("From", run.url or run.transcript),
                ("Findings", cited or None),
                ("Your edits", None if thread.hand_edits_observed else unseen),
            ]
        )
    )
    for exchange in thread.exchanges:
        show("", _exchange(exchange, run.folder or ""))


def _exchange(exchange: Exchange, folder: str) -> RenderableType:
    asked, answer, basis = exchange.asked, exchange.answer, exchange.outcome_basis
    if exchange.outcome:
        colour = "green" if exchange.outcome is Outcome.SUCCESS else "red"
        result = plain(f"{exchange.outcome}: {basis}", colour)
    else:
        result = plain(basis or "not checked", "dim")
    return fields(
        [
            ("Asked", prose(one_line(asked, 300), "bold") if asked else None),
            ("Did", _actions(exchange.actions, folder) if exchange.actions else None),
            ("Said", one_line(answer, 170) if answer else None),
            ("Result", result if exchange.actions or basis else None),
            *(("You changed", _hand_edit(each, folder)) for each in exchange.hand_edits),
        ]
    )


def _actions(actions: tuple[AgentAction, ...], folder: str) -> RenderableType:
    """The last few, without the reading and searching. `--json` has them all."""
    doing = [each for each in actions if each.action not in (Action.READ, Action.SEARCH)]
    shown = (doing or list(actions))[-_ACTIONS_SHOWN:]
    more = len(actions) - len(shown)
    lines = [plain(f"{count(more, 'other call')}, and:", "dim")] if more else []
    for action in shown:
        bad = action.status not in (None, Status.SUCCESS)
        text = one_line(_within(action.text, folder), 70)
        lines.append(plain(f"{text} ({action.status})", "red") if bad else plain(text))
    return Group(*lines)


def _hand_edit(edit: HandEdit, folder: str) -> RenderableType:
    delay, diff = edit.delay_seconds, edit.change.diff
    when = "" if delay is None else f", {wording.duration(delay)} after the agent"
    heading = plain(_within(edit.change.path, folder) + when, "yellow")
    return Group(heading, diff_text(diff.rstrip())) if diff else heading


def _within(text: str, folder: str) -> str:
    return text.replace(f"{folder}/", "") if folder else text

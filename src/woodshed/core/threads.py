"""A run as a conversation: what was asked, what was done, how it went, what was then changed."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from woodshed.core.checks import Check, checks_of
from woodshed.core.events import Action, Actor, Event, FileChange, Message, Status, ToolCall
from woodshed.core.reactions import verdict
from woodshed.core.records import Record
from woodshed.core.runs import Outcome, Run
from woodshed.core.text import one_line


class HandEdit(Record, frozen=True, kw_only=True):
    change: FileChange
    delay_seconds: float | None
    """Since the agent last wrote that file. None if it never did, or a time is unknown."""


class AgentAction(Record, frozen=True, kw_only=True):
    event: str
    at: datetime | None
    action: Action
    text: str
    status: Status | None
    output: str | None


class Exchange(Record, frozen=True, kw_only=True):
    """One request, and all that followed until the next."""

    asked: str | None
    at: datetime | None
    actions: tuple[AgentAction, ...]
    answer: str | None
    outcome: Outcome | None
    outcome_basis: str | None
    hand_edits: tuple[HandEdit, ...]


class Thread(Record, frozen=True, kw_only=True):
    run: Run
    exchanges: tuple[Exchange, ...]
    findings: dict[str, str]
    """The titles, by id, of the findings that cite this run."""
    hand_edits_observed: bool
    """If not, an exchange without hand edits may still have had some."""


def hand_edits(events: Iterable[Event]) -> Iterator[HandEdit]:
    written: dict[str, datetime | None] = {}
    for event in events:
        if isinstance(event, FileChange) and event.actor is Actor.USER:
            path = _slashed(event.path)
            same = [each for each in written if _is_same_file(each, path)]
            # Only the first change counts as mending the agent's. Later ones are the user's own.
            at = max(filter(None, map(written.pop, same)), default=None)
            delay = max((event.at - at).total_seconds(), 0) if at and event.at else None
            yield HandEdit(change=event, delay_seconds=delay)
        elif isinstance(event, FileChange):
            written[_slashed(event.path)] = event.at
        elif isinstance(event, ToolCall):
            for call in event.parts or (event,):
                if call.action is Action.EDIT and not call.failed:
                    written |= dict.fromkeys(map(_slashed, call.paths), call.at or event.at)


def _slashed(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")


def _is_same_file(first: str, second: str) -> bool:
    """Clients give some paths in full and some from the run's folder."""
    return first == second or first.endswith(f"/{second}") or second.endswith(f"/{first}")


def exchanges_of(events: Sequence[Event]) -> list[Exchange]:
    by_hand = {each.change.id: each for each in hand_edits(events)}
    turns: list[tuple[Message | None, list[Event]]] = [(None, [])]
    for event in events:
        if isinstance(event, Message) and event.asks:
            turns.append((event, []))
        else:
            turns[-1][1].append(event)
    reactions = [asked if asked and not asked.request else None for asked, _ in turns[1:]] + [None]
    exchanges = [
        _exchange(asked, done, reaction, by_hand)
        for (asked, done), reaction in zip(turns, reactions, strict=True)
    ]
    return [each for each in exchanges if each.asked or each.actions or each.hand_edits]


def _exchange(
    asked: Message | None, done: list[Event], reaction: Message | None, by_hand: dict[str, HandEdit]
) -> Exchange:
    calls = [
        call
        for event in done
        if isinstance(event, ToolCall) and not event.running
        for call in event.parts or (event,)
    ]
    replies = [
        each.text for each in done if isinstance(each, Message) and each.actor is Actor.AGENT
    ]
    outcome, basis = _outcome(calls, reaction)
    return Exchange(
        asked=asked.text if asked else None,
        at=asked.at if asked else next((each.at for each in done), None),
        actions=tuple(
            AgentAction(
                event=call.id,
                at=call.at,
                action=call.action,
                text=call.command or " ".join((call.tool, *call.paths)),
                status=call.status,
                output=call.output,
            )
            for call in calls
        ),
        answer=replies[-1] if replies else None,
        outcome=outcome,
        outcome_basis=basis,
        hand_edits=tuple(by_hand[each.id] for each in done if each.id in by_hand),
    )


def _outcome(calls: list[ToolCall], reaction: Message | None) -> tuple[Outcome | None, str | None]:
    """The person's word outranks the checks, and a check counts only until the next edit."""
    if reaction and (score := verdict(reaction.text)) is not None:
        said = f"you said “{one_line(reaction.text, 60)}”"
        return Outcome.SUCCESS if score else Outcome.FAILURE, said
    if calls and calls[-1].rejected:
        return None, "you stopped it"
    latest: dict[str, Check] = {}
    for call in calls:
        if call.action is Action.EDIT and not call.failed:
            latest.clear()
        latest |= {check.purpose: check for check in checks_of(call)}
    if red := next((check for check in latest.values() if not check.passed), None):
        return Outcome.FAILURE, f"{red.purpose}: {red.summary}"
    return (Outcome.SUCCESS, f"{', '.join(latest)} passed") if latest else (None, None)

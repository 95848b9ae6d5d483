from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json, Yes
from woodshed.core.errors import RefusedError, UsageError, WoodshedError

if TYPE_CHECKING:
    from woodshed import Workspace
    from woodshed.core.proposals import Proposal

app = options.new_app()


@app.command()
def review(
    proposal: Annotated[
        str | None, typer.Argument(metavar="[PROPOSAL]", help="Default: each one that waits.")
    ] = None,
    approve: Annotated[bool, typer.Option("--approve", help="Approve it.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Reject it for good.")] = False,
    ask: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Ask about it. A model answers, if you have one."),
    ] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Record your reason.")] = None,
    without_regression: Annotated[
        bool, typer.Option("--without-regression", help="Approve with no regression tasks.")
    ] = False,
    yes: Yes = False,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """Decide on the fixes that wait: approve, reject or ask."""
    from woodshed.cli.views.proposals import proposal_json, show_proposal
    from woodshed.cli.views.terminal import show

    choices = approve + reject + (ask is not None)
    if choices > 1:
        raise UsageError("Give one of --approve, --reject and --ask.")
    if choices and proposal is None:
        raise UsageError("Name the proposal to decide on. `woodshed proposals` lists them.")
    with options.open_workspace(everywhere) as workspace:
        proposals = workspace.proposals
        queue = proposals.queue(proposal)
        if not choices:
            if as_json:
                options.print_json(list(map(proposal_json, queue)))
            else:
                _walk(workspace, queue, yes, without_regression)
            return
        shown = queue[0]
        if approve:
            if not as_json:
                show_proposal(workspace, shown)
                show("")
            decided = proposals.approve(
                shown.id, note=note, digest=shown.digest, without_regression=without_regression
            )
        elif ask is not None:
            decided = _ask(workspace, shown, ask)
        else:
            decided = proposals.reject(shown.id, note=note)
    if as_json:
        options.print_json(proposal_json(decided))
    else:
        _say(decided)


def _walk(workspace: "Workspace", queue: list["Proposal"], yes: bool, waived: bool) -> None:
    """`--yes` approves what is shown. Installing it stays a step of its own."""
    from rich.rule import Rule

    from woodshed.cli.views.proposals import show_proposal
    from woodshed.cli.views.terminal import show

    if not queue:
        show("Nothing waits for a decision. `woodshed improve` looks for new fixes.")
    for place, proposal in enumerate(queue, 1):
        show(Rule(f"{place} of {len(queue)}", style="dim"))
        show_proposal(workspace, proposal)
        show("")
        answer = "a" if yes else _choose()
        if answer == "q":
            return
        try:
            _act(workspace, proposal, answer, offer_apply=not yes, waived=waived)
        except RefusedError as error:
            if len(queue) == 1:
                raise
            typer.echo(error, err=True)


def _choose() -> str:
    answers = {
        "approve": "a",
        "y": "a",
        "yes": "a",
        "reject": "r",
        "ask": "?",
        "skip": "s",
        "": "s",
    }
    while True:
        typed = options.ask("[a]pprove, [r]eject, [?] ask, [s]kip or [q]uit:")
        answer = "q" if typed is None or typed.lower() == "quit" else typed.lower()
        if (answer := answers.get(answer, answer)) in ("a", "r", "?", "s", "q"):
            return answer


def _act(
    workspace: "Workspace", shown: "Proposal", answer: str, offer_apply: bool, waived: bool
) -> None:
    from woodshed.cli.views.proposals import show_applied

    proposals, confirm = workspace.proposals, options.confirmer(False)
    if answer == "a":
        approved = proposals.approve(shown.id, digest=shown.digest, without_regression=waived)
        if offer_apply and confirm("Approved. Apply it now?"):
            show_applied(proposals.apply(shown.id, confirm=confirm), "Applied")
        else:
            _say(approved)
    elif answer == "r":
        _say(proposals.reject(shown.id, note=options.ask("Why? (Enter to skip)") or None))
    elif answer == "?" and (question := options.ask("Your question:")):
        _say(_ask(workspace, shown, question))


def _ask(workspace: "Workspace", shown: "Proposal", question: str) -> "Proposal":
    """The question is on record before any model is tried."""
    asked = workspace.proposals.ask(shown.id, question)
    try:
        return workspace.proposals.answer(asked.id)
    except WoodshedError as error:
        typer.echo(f"No answer came. {error}", err=True)
        return asked


def _say(proposal: "Proposal") -> None:
    from woodshed.core.text import printable

    short, last = proposal.id[:8], proposal.decisions[-1]
    if last.choice == "answer":
        typer.echo(printable(f"{last.by} answers: {last.note}"))
    lines = {
        "approved": f"Approved. Install it with: woodshed apply {short}",
        "pending": f"Decide with: woodshed review {short}",
        "rejected": f"Rejected. It comes back only with: woodshed proposals reopen {short}",
    }
    typer.echo(
        lines.get(proposal.status, f"Your question is on record: woodshed proposals show {short}")
    )

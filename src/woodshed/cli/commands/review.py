from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import editing, options
from woodshed.cli.options import All, Json, Yes
from woodshed.core.components import ComponentKind
from woodshed.core.errors import UsageError

if TYPE_CHECKING:
    from woodshed.cli.reviewing import Reviewer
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
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[MORE]...", help="Decide alike on these.")
    ] = None,
    apply: editing.Apply = False,
    waiting: Annotated[
        bool, typer.Option("--waiting", help="With --reject: all that wait.")
    ] = False,
    edit: editing.Edit = False,
    text: editing.Text = None,
    kind: Annotated[
        ComponentKind | None,
        typer.Option(
            "--kind", case_sensitive=False, metavar="KIND", help="lesson, guard, hint or check."
        ),
    ] = None,
    to: editing.To = None,
    avoid: editing.Avoid = None,
    use: editing.Use = None,
    error: editing.Error = None,
    commands: editing.Commands = None,
    after: editing.After = None,
) -> None:
    """Reword, approve, apply or reject the fixes that wait."""
    from woodshed.cli.reviewing import Reviewer
    from woodshed.cli.views.proposals import proposal_json

    fields = {"avoid": avoid, "use": use, "error": error, "commands": commands, "after": after}
    form = editing.form_from(text=text, kind=kind, to=to, **fields)
    named, rewords = [proposal, *(more or ())] if proposal is not None else [], edit or form.given
    choices = (approve or apply) + reject + (ask is not None)
    if choices > 1 or (rewords and reject):
        raise UsageError("Give one of --approve, --reject and --ask.")
    if waiting and (named or not reject):
        raise UsageError("--waiting goes with --reject, and with no proposal.")
    if (choices or rewords) and not (named or waiting):
        raise UsageError("Name the proposal to decide on. `woodshed proposals` lists them.")
    if more and (rewords or ask is not None):
        raise UsageError("Reword, or ask about, one proposal at a time.")
    with options.open_workspace(everywhere) as workspace:
        reviewer = Reviewer(workspace, yes, as_json, without_regression, note)
        chosen = (each for name in named for each in workspace.proposals.queue(name))
        queue = list({each.id: each for each in chosen}.values()) or workspace.proposals.queue()
        if rewords:
            queue = [reviewer.reword(queue[0], form, edit)]
        if reject:
            results = list(map(proposal_json, reviewer.reject(queue, ask_first=waiting)))
        elif ask is not None:
            results = [proposal_json(reviewer.ask(queue[0], ask))]
        elif choices or rewords:
            results = [_decide(reviewer, each, approve, apply) for each in queue]
        elif as_json:
            results = list(map(proposal_json, queue))
        else:
            reviewer.walk(queue)
            return
    if as_json:
        one = (choices or rewords) and len(named) == 1
        options.print_json(results[0] if one else results)


def _decide(
    reviewer: "Reviewer", proposal: "Proposal", approve: bool, apply: bool
) -> dict[str, object]:
    from woodshed.cli.views.proposals import proposal_json

    reviewer.show(proposal)
    if apply:
        return reviewer.install(proposal)
    return proposal_json(reviewer.approve(proposal) if approve else reviewer.say(proposal))

from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import editing, options
from woodshed.cli.commands.tools import Examples, Reach
from woodshed.cli.options import All, Json, Yes
from woodshed.core.components import ComponentKind
from woodshed.core.errors import UsageError

if TYPE_CHECKING:
    from woodshed.features.tools.making import Made

app = options.new_app()


@app.command()
def propose(
    finding: Annotated[
        str | None, typer.Argument(metavar="[FINDING]", help="Default: every open finding.")
    ] = None,
    kind: Annotated[
        ComponentKind | None, typer.Option(case_sensitive=False, help="Draft only this kind.")
    ] = None,
    request: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Say what a new tool is to do.")
    ] = None,
    examples: Examples = None,
    access: Reach = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Drafts where rules have no fix.")
    ] = None,
    everywhere: All = False,
    as_json: Json = False,
    edit: editing.Edit = False,
    text: editing.Text = None,
    to: editing.To = None,
    avoid: editing.Avoid = None,
    use: editing.Use = None,
    error: editing.Error = None,
    commands: editing.Commands = None,
    after: editing.After = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Record your reason.")] = None,
    apply: editing.Apply = False,
    yes: Yes = False,
) -> None:
    """Draft fixes for findings, or write one of your own."""
    from woodshed.cli.views.proposals import proposal_json, show_proposals

    fields = {"avoid": avoid, "use": use, "error": error, "commands": commands, "after": after}
    if edit or editing.form_from(text=text, to=to, **fields).given:
        if request is not None or model or examples or access:
            raise UsageError("A fix that you write goes with no --request, --model or --example.")
        kind = kind or (ComponentKind.GUARD if avoid else None)
        form = editing.form_from(text=text, kind=kind, to=to, **fields)
        with options.open_workspace(everywhere) as workspace:
            from woodshed.cli.reviewing import Reviewer

            reviewer = Reviewer(workspace, yes, as_json, note=note)
            reviewer.show(written := reviewer.write(form, finding, edit))
            result = reviewer.install(written) if apply else proposal_json(reviewer.say(written))
        if as_json:
            options.print_json([result])
        return
    if apply or note:
        raise UsageError("--apply and --note go with a fix that you write: add --text or --edit.")
    if request is not None and (finding or kind not in (None, ComponentKind.TOOL)):
        raise UsageError("--request describes a tool, so it goes with no finding or other kind.")
    if request is None and (examples or access):
        raise UsageError("--example and --access go with --request TEXT.")
    with options.open_workspace(everywhere) as workspace:
        if request is not None:
            asked = workspace.tools.request(
                request, examples=examples or (), access=access, model=model
            )
            _report_tools([asked], as_json)
            return
        if finding and not kind and "opportunity" in workspace.findings.get(finding).details:
            kind = ComponentKind.TOOL
        if kind is ComponentKind.TOOL:
            typer.echo("Trying each tool in the sandbox. A build can take minutes.", err=True)
            _report_tools(workspace.tools.draft(finding, model=model), as_json)
            return
        drafts = workspace.proposals.draft(finding, kind=kind, model=model)
    proposals = list({each.proposal.id: each.proposal for each in drafts if each.proposal}.values())
    for draft in drafts:
        if draft.reason:
            typer.echo(f"Nothing for finding {draft.finding[:8]}. {draft.reason}", err=as_json)
    if as_json:
        options.print_json(list(map(proposal_json, proposals)))
    elif proposals or not drafts:
        show_proposals(proposals)


def _report_tools(made: list["Made"], as_json: bool) -> None:
    from woodshed.cli.views.proposals import proposal_json
    from woodshed.cli.views.tools import show_made
    from woodshed.core.text import printable

    if not as_json:
        show_made(made)
        return
    for each in made:
        typer.echo(printable(each.message), err=True)
    options.print_json(
        [proposal_json(each.proposal) | {"results": each.checks} for each in made if each.proposal]
    )

from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json
from woodshed.core.components import ComponentKind

app = options.new_app()


@app.command()
def propose(
    finding: Annotated[
        str | None, typer.Argument(metavar="[FINDING]", help="Default: every open finding.")
    ] = None,
    kind: Annotated[
        ComponentKind | None, typer.Option(case_sensitive=False, help="Draft only this kind.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Drafts where rules have no fix.")
    ] = None,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """Draft fixes for findings, or say why there is none."""
    from woodshed.cli.views.proposals import proposal_json, show_proposals

    with options.open_workspace(everywhere) as workspace:
        drafts = workspace.proposals.draft(finding, kind=kind, model=model)
    proposals = list({each.proposal.id: each.proposal for each in drafts if each.proposal}.values())
    for draft in drafts:
        if draft.reason:
            typer.echo(f"Nothing for finding {draft.finding[:8]}. {draft.reason}", err=as_json)
    if as_json:
        options.print_json(list(map(proposal_json, proposals)))
    elif proposals or not drafts:
        show_proposals(proposals)

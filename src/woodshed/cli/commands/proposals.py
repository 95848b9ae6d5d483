import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json, ProposalId

app = options.new_app()


@app.callback(invoke_without_command=True)
def proposals(ctx: typer.Context, everywhere: All = False, as_json: Json = False) -> None:
    """List the drafted fixes, or show and reopen one."""
    if options.is_bare(ctx):
        from woodshed.cli.views.proposals import proposal_json, show_proposals

        with options.open_workspace(everywhere) as workspace:
            found = workspace.proposals.list()
            states = {each.proposal: each for each in workspace.proposals.states()}
        if as_json:
            options.print_json(
                [proposal_json(each) | {"state": states.get(each.id)} for each in found]
            )
        else:
            show_proposals(found, states)


@app.command()
def show(proposal: ProposalId, as_json: Json = False) -> None:
    """One proposal: rationale, trials, field score, decisions and diff."""
    from woodshed.cli.views.proposals import record_json, show_proposal

    with options.open_workspace() as workspace:
        found = workspace.proposals.get(proposal)
        if as_json:
            options.print_json(record_json(workspace, found))
        else:
            show_proposal(workspace, found)


@app.command()
def reopen(proposal: ProposalId, as_json: Json = False) -> None:
    """Put a rejected or rolled-back fix in the queue again."""
    from woodshed.cli.views.proposals import proposal_json

    with options.open_workspace() as workspace:
        reopened = workspace.proposals.reopen(proposal)
    if as_json:
        options.print_json(proposal_json(reopened))
    else:
        typer.echo(f"Reopened. Decide on it with: woodshed review {reopened.id[:8]}")

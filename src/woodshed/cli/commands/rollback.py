from woodshed.cli import options
from woodshed.cli.options import Json, ProposalId, Yes

app = options.new_app()


@app.command()
def rollback(proposal: ProposalId, yes: Yes = False, as_json: Json = False) -> None:
    """Take an applied fix back, to the byte."""
    from woodshed.cli.views.applied import show_applied
    from woodshed.cli.views.proposals import applied_json

    with options.open_workspace() as workspace:
        undone = workspace.proposals.rollback(proposal, confirm=options.confirmer(yes))
    if as_json:
        options.print_json(applied_json(undone))
    else:
        show_applied(undone, "Rolled back")

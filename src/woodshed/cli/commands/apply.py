from woodshed.cli import options
from woodshed.cli.options import Json, ProposalId, Yes

app = options.new_app()


@app.command()
def apply(proposal: ProposalId, yes: Yes = False, as_json: Json = False) -> None:
    """Install an approved fix where your agents read it."""
    from woodshed.cli.views.applied import show_installed
    from woodshed.cli.views.proposals import applied_json

    with options.open_workspace() as workspace:
        applied = workspace.proposals.apply(proposal, confirm=options.confirmer(yes))
    if as_json:
        options.print_json(applied_json(applied))
    else:
        show_installed(applied)

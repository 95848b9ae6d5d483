from woodshed.cli import options
from woodshed.cli.options import Json, ProposalId, Yes

app = options.new_app()


@app.command()
def apply(proposal: ProposalId, yes: Yes = False, as_json: Json = False) -> None:
    """Install an approved fix where your agents read it."""
    from woodshed.cli.views.live import show_hook_trust
    from woodshed.cli.views.proposals import applied_json, show_applied
    from woodshed.cli.views.terminal import show

    with options.open_workspace() as workspace:
        applied = workspace.proposals.apply(proposal, confirm=options.confirmer(yes))
    if as_json:
        options.print_json(applied_json(applied))
    else:
        show_applied(applied, "Applied")
        show_hook_trust(applied.files)
        show(f"Take it back with: woodshed rollback {applied.proposal.id[:8]}")

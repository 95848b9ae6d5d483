from woodshed.cli import options
from woodshed.cli.options import All, Json, Last

app = options.new_app()


@app.command()
def diagnose(last: Last = None, everywhere: All = False, as_json: Json = False) -> None:
    """Look for what recurs in the runs already read."""
    from woodshed.cli.views.findings import show_findings

    with options.open_workspace(everywhere) as workspace:
        findings = workspace.diagnose(last=last)
    (options.print_json if as_json else show_findings)(findings)

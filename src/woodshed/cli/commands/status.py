from woodshed.cli import options
from woodshed.cli.options import All, Json

app = options.new_app()


@app.command()
def status(everywhere: All = False, as_json: Json = False) -> None:
    """Where things stand, and how applied fixes do in real work."""
    from woodshed.cli.views.status import show_status, status_json

    with options.open_workspace(everywhere) as workspace:
        overview = workspace.status()
    if as_json:
        options.print_json(status_json(overview))
    else:
        show_status(overview)

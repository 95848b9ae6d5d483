from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json

app = options.new_app()


@app.command()
def status(
    everywhere: All = False,
    as_json: Json = False,
    check: Annotated[
        bool, typer.Option("--check", help="For CI: fail unless the files and the records agree.")
    ] = False,
) -> None:
    """Where things stand, and whether applied fixes worked."""
    from woodshed.cli.views.applied import show_check
    from woodshed.cli.views.status import show_status, status_json

    if check:
        with options.open_workspace() as workspace:
            states = workspace.proposals.check()
        (options.print_json if as_json else show_check)(states)
        raise typer.Exit(1 if any(each.fails_the_check for each in states) else 0)
    with options.open_workspace(everywhere) as workspace:
        overview = workspace.status()
    if as_json:
        options.print_json(status_json(overview))
    else:
        show_status(overview)

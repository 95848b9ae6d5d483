from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import Json

app = options.new_app()


@app.command()
def instructions(
    place: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE[:LINE]]", help="Show every line of a file, or one line's evidence."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Which lines of CLAUDE.md, AGENTS.md and their kin do anything?"""
    from woodshed.cli.views.instructions import narrowed, show_audit, show_lines

    with options.open_workspace() as workspace:
        audit = workspace.instructions()
    if place:
        audit = narrowed(audit, place)
    (options.print_json if as_json else show_lines if place else show_audit)(audit)

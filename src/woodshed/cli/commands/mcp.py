from pathlib import Path
from typing import Annotated

import typer

from woodshed.cli import options

app = options.new_app()


@app.command()
def mcp(
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: this project's, with `personal`.")
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(
            "--agent", metavar="AGENT", help="Plays the regression tasks. Default: the caller."
        ),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The store, in place of WOODSHED_HOME.")
    ] = None,
) -> None:
    """Serve recall, the notebook and tools to an agent, over stdio."""
    import sys
    from contextlib import closing

    from woodshed import Workspace
    from woodshed.mcp.server import serve

    if sys.stdin.isatty():
        typer.echo(
            "Agent clients start this. `woodshed init` registers it. Ctrl-D ends it.", err=True
        )
    with (
        Workspace(data=data) as workspace,
        closing(workspace.toolbox(profile, agent=agent)) as toolbox,
    ):
        serve(toolbox)

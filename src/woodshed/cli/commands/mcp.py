from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import options

if TYPE_CHECKING:
    from woodshed.workspace.toolbox.toolbox import Toolbox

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
    from contextlib import ExitStack, closing

    from woodshed.mcp.server import serve

    if sys.stdin.isatty():
        typer.echo(
            "Agent clients start this. `woodshed init` registers it. Ctrl-D ends it.", err=True
        )
    with ExitStack() as stack:

        def open_toolbox() -> "Toolbox":
            from woodshed import Workspace

            workspace = stack.enter_context(Workspace(data=data))
            return stack.enter_context(closing(workspace.toolbox(profile, agent=agent)))

        # A profile that is named may not exist, which should end the command at once.
        serve(open_toolbox() if profile else open_toolbox)

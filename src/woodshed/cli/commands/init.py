from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import Json, Yes

app = options.new_app()


@app.command()
def init(
    remove: Annotated[bool, typer.Option("--remove", help="Undo all that init did.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Find your agents, and offer them hooks and the MCP server."""
    from msgspec.structs import asdict

    from woodshed.cli.views import live

    confirm = options.confirmer(yes)
    with options.open_workspace() as workspace:
        if remove:
            files = workspace.live.remove_hooks(confirm=confirm)
        else:
            found, files = workspace.live.setup(), []
            live.show_setup(found, stderr=as_json)
            for client in found.clients:
                if client.files and confirm(live.client_question(client)):
                    files += workspace.live.install_hooks(client.name, confirm=confirm)
            if (question := live.git_question(found)) and confirm(question):
                files += workspace.live.install_git_hooks(confirm=confirm)
        after = workspace.live.setup()
    if as_json:
        options.print_json(asdict(after) | {"files": files})
    else:
        live.show_changed(files, remove)
    if not remove and any(client.problem for client in after.clients):
        raise typer.Exit(1)

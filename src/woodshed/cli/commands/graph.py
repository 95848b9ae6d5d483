from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import Json

app = options.new_app()


@app.callback(invoke_without_command=True)
def graph(ctx: typer.Context, as_json: Json = False) -> None:
    """Index the code, and ask what tends to go wrong where."""
    if options.is_bare(ctx):
        query(".", as_json)


@app.command()
def index(as_json: Json = False) -> None:
    """Read the source files that are new or have changed."""
    from woodshed.cli.views.graph import show_indexed

    with options.open_workspace() as workspace:
        indexed = workspace.graph.index()
    (options.print_json if as_json else show_indexed)(indexed)


@app.command()
def query(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A file or a folder.")],
    as_json: Json = False,
) -> None:
    """What tends to go wrong here, and what worked?"""
    from woodshed.cli.views.graph import show_place

    with options.open_workspace() as workspace:
        place = workspace.graph.query(path)
    (options.print_json if as_json else show_place)(place)


@app.command()
def snapshot(
    run: Annotated[str, typer.Argument(metavar="RUN")],
    event: Annotated[
        str | None, typer.Argument(metavar="[EVENT]", help="By default, the last call that failed.")
    ] = None,
    as_json: Json = False,
) -> None:
    """The folder, files and definitions at hand at one call."""
    from woodshed.cli.views.graph import show_snapshot

    with options.open_workspace() as workspace:
        taken = workspace.graph.snapshot(run, event)
    (options.print_json if as_json else show_snapshot)(taken)

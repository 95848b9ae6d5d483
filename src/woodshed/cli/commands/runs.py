from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json, Last, RunId

app = options.new_app()

_SHOWN = 30


@app.callback(invoke_without_command=True)
def runs(
    ctx: typer.Context, last: Last = None, everywhere: All = False, as_json: Json = False
) -> None:
    """List runs, or show, count and rate them."""
    if options.is_bare(ctx):
        from woodshed.cli.views.runs import show_runs

        with options.open_workspace(everywhere) as workspace:
            found = workspace.runs.list(limit=last)
        if as_json:
            options.print_json(found)
            return
        show_runs(found[: last or _SHOWN])
        if not last and len(found) > _SHOWN:
            typer.echo(f"…and {len(found) - _SHOWN:,} older ones. Use --last N.")


@app.command()
def show(run: RunId, as_json: Json = False) -> None:
    """What worked and what failed in one run."""
    from woodshed.cli.views.runs import show_reflection

    with options.open_workspace() as workspace:
        (options.print_json if as_json else show_reflection)(workspace.runs.reflect(run))


@app.command()
def thread(run: RunId, as_json: Json = False) -> None:
    """What was asked, what the agent did, how it went, and what you then changed."""
    from woodshed.cli.views.threads import show_thread

    with options.open_workspace() as workspace:
        (options.print_json if as_json else show_thread)(workspace.runs.thread(run))


@app.command()
def stats(everywhere: All = False, as_json: Json = False) -> None:
    """Success, tokens and error types, by run and by tool."""
    from woodshed.cli.views.runs import show_stats

    with options.open_workspace(everywhere) as workspace:
        (options.print_json if as_json else show_stats)(workspace.runs.stats())


@app.command()
def rate(
    run: RunId,
    up: Annotated[bool | None, typer.Option("--up/--down", help="A thumb.")] = None,
    stars: Annotated[int | None, typer.Option(metavar="N", help="From 1 to 5.")] = None,
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="In your words.")] = None,
    as_json: Json = False,
) -> None:
    """Say how a run went. Your rating outranks its checks."""
    with options.open_workspace() as workspace:
        rating = workspace.runs.rate(run, up=up, stars=stars, comment=comment)
    if as_json:
        options.print_json(rating)
    else:
        typer.echo(f"Rated run {rating.run}: {rating.raw}.")

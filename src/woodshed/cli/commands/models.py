from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json

app = options.new_app()


@app.callback(invoke_without_command=True)
def models(
    ctx: typer.Context,
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only calls that hold this text.")
    ] = None,
    purpose: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only calls made for this.")
    ] = None,
    about: Annotated[
        str | None, typer.Option(metavar="ID", help="Only about this finding, proposal or run.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many to list.")] = 20,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """List what Woodshed has asked of models, and what it cost."""
    if not options.is_bare(ctx):
        return
    from woodshed.cli.views.models import show_calls

    with options.open_workspace(everywhere) as workspace:
        calls = workspace.models.calls(
            purpose=purpose, subject=about, containing=search, limit=limit
        )
    if as_json:
        options.print_json(calls)
    else:
        show_calls(calls, filtered=bool(search or purpose or about))


@app.command()
def show(
    call: Annotated[str, typer.Argument(metavar="CALL", help="Its id, or the start of it.")],
    as_json: Json = False,
) -> None:
    """Show one call's prompt and reply."""
    from woodshed.cli.views.models import show_call

    with options.open_workspace() as workspace:
        found = workspace.models.call(call)
    if as_json:
        options.print_json(found)
    else:
        show_call(found)


@app.command()
def check(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="Default: the configured one.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Ask a model one small question, to see that it is set up."""
    from woodshed.cli.views.models import show_check

    with options.open_workspace() as workspace:
        call = workspace.models.check(model)
    if as_json:
        options.print_json(call)
    else:
        show_check(call)

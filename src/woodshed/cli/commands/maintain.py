from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import Json, Last
from woodshed.core.errors import UsageError

app = options.new_app()


@app.command()
def maintain(
    last: Last = None,
    every: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Keep watching, and make a pass every N runs."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Turn tools that keep failing into requests to build or improve one."""
    from threading import Event

    from woodshed.cli.views.maintenance import pass_json, show_pass
    from woodshed.features.maintenance.passes import USUAL_RUNS
    from woodshed.features.maintenance.passes import maintain as one_pass
    from woodshed.workspace import maintenance

    if every and last:
        raise UsageError("Give --last or --every, not both.")
    with options.open_workspace() as workspace:
        if every:
            typer.echo(f"Making a pass every {every} runs. Press Ctrl-C to stop.", err=True)
            passes = maintenance.every(workspace.context, every, Event())
        else:
            workspace.observe()
            passes = iter([one_pass(workspace.context, last or USUAL_RUNS)])
        for done in passes:
            if as_json:
                options.print_json(pass_json(done))
            else:
                show_pass(done)

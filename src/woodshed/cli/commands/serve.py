from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json

app = options.new_app()


@app.command()
def serve(
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Default: 7433, or else a free one."),
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address of your proxy, for a team.")
    ] = None,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave jobs to others.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Answer the questions of jobs with yes.")
    ] = False,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """Run the dashboard, an OpenTelemetry receiver and a worker."""
    import signal
    from contextlib import nullcontext

    from woodshed.integrations.logs import rotating_log
    from woodshed.web.server import Server

    with (
        options.open_workspace(everywhere) as workspace,
        rotating_log(workspace.context.store.folder, "serve"),
        Server(workspace, port, public_url) as server,
        nullcontext() if no_worker else workspace.jobs.background_worker(yes=yes),
    ):
        # The server passes these on once it has stopped, and by default they skip the clean-up.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: server.stop())
        if as_json:
            options.print_json({"url": server.url, "port": server.port})
        else:
            typer.echo(server.url)
            typer.echo("Open that address in your browser. Ctrl-C stops the server.", err=True)
        server.run()

from typing import Annotated

import typer

from woodshed.cli import options

app = options.new_app()


@app.command()
def worker(
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Stop once no job is left to do.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Agree to whatever a job asks, such as a login.")
    ] = False,
    until_input_ends: Annotated[bool, typer.Option("--until-input-ends", hidden=True)] = False,
) -> None:
    """Do queued jobs, and watch this repository's triggers."""
    import os
    import signal
    import threading

    from woodshed.cli.views.jobs import tell
    from woodshed.worker.main import work

    stop = threading.Event()

    def stop_once(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second signal does not wait.
        threading.Thread(target=stop.set).start()  # The interrupted code may hold its lock.

    def stop_at_end_of_input() -> None:
        while os.read(0, 4096):
            pass
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop_once)
    if until_input_ends:
        threading.Thread(target=stop_at_end_of_input, daemon=True).start()
    with options.open_workspace() as workspace:
        work(workspace.context, stop, tell, yes=yes, until_idle=until_idle)

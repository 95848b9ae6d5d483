from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import Json, Paths, Project, Yes
from woodshed.core.errors import UsageError

if TYPE_CHECKING:
    from woodshed import Workspace
    from woodshed.core.reports import Observation

app = options.new_app()


@app.command()
def observe(
    paths: Paths = None,
    project: Project = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep reading, and record edits made after an agent's.")
    ] = False,
    shell_history: Annotated[
        bool, typer.Option("--shell-history", help="Read your shell's history instead.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Read what is new in your agents' transcripts."""
    from woodshed.cli.histories import offer_checkpoints, warn_of_deletion
    from woodshed.cli.views.reading import show_skipped
    from woodshed.cli.views.report import where_we_looked
    from woodshed.cli.views.terminal import reading_bar, show
    from woodshed.core.text import count

    if shell_history and (watch or project):
        raise UsageError("--shell-history goes with neither --watch nor --project.")
    with options.open_workspace(everywhere=True) as workspace:
        if watch:
            observed = _watch(workspace, paths, project, as_json)
        elif shell_history:
            observed = workspace.live.import_shell_history(paths or ())
        else:
            if not paths:
                offer_checkpoints(workspace, yes)
            with reading_bar() as progress:
                observed = workspace.observe(paths or (), project=project, progress=progress)
            show_skipped(observed)
            if not paths:
                warn_of_deletion(workspace)
        empty = not (watch or shell_history or workspace.runs.list(limit=1))
    if as_json:
        options.print_json(observed)
    elif empty:
        show(where_we_looked(observed))
    elif not watch:
        show(f"Read {count(observed.files, 'file')}: {count(observed.runs, 'new or longer run')}.")


def _watch(workspace: "Workspace", paths: Paths, project: Project, quiet: bool) -> "Observation":
    """Until a signal comes. Returns the sum of all rounds."""
    import signal
    import threading

    from msgspec.structs import replace

    from woodshed.cli.views.live import show_round
    from woodshed.cli.views.reading import show_skipped
    from woodshed.core.reports import Observation

    stop, total = threading.Event(), Observation(files=0, runs=0, skipped=())

    def finish(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second one does not wait for the last round.
        threading.Thread(target=stop.set).start()  # This thread may hold the event's lock.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, finish)
    typer.echo("Watching. Press Ctrl-C to stop.", err=True)
    for latest in workspace.live.watch(paths or (), project=project, stop=stop):
        seen = latest.observation
        fresh = tuple(each for each in seen.skipped if each not in total.skipped)
        show_skipped(replace(seen, skipped=fresh))
        total = replace(
            seen,
            files=total.files + seen.files,
            runs=total.runs + seen.runs,
            skipped=total.skipped + fresh,
        )
        if not quiet:
            show_round(latest)
    return total

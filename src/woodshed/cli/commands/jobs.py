from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json
from woodshed.core.errors import UsageError

if TYPE_CHECKING:
    from woodshed import Workspace
    from woodshed.features.jobs.records import Job

app = options.new_app()

JobId = Annotated[str, typer.Argument(metavar="JOB", help="Its id, or the start of it.")]


@app.callback(invoke_without_command=True)
def jobs(
    ctx: typer.Context,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many to list.")] = 20,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """List and queue the work that `worker` does unattended."""
    if not options.is_bare(ctx):
        return
    from woodshed.cli.views.jobs import show_jobs

    with options.open_workspace(everywhere) as workspace:
        found = workspace.jobs.list(limit=limit)
    if as_json:
        options.print_json(found)
    else:
        show_jobs(found)


@app.command()
def add(
    kind: Annotated[
        str,
        typer.Argument(
            metavar="KIND", help="trial, practice, jam, training, harvest or maintenance."
        ),
    ],
    pairs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="Such as proposal=3f2a, or tasks=a,b."),
    ] = None,
    priority: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=100, help="1 goes first.")
    ] = None,
    here: Annotated[
        bool, typer.Option("--here", help="Keep it from the workers of other machines.")
    ] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Queue it even if the same job is waiting.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Queue a job."""
    from woodshed.features.jobs.kinds import named

    typed = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"{pair!r} should be KEY=VALUE, as in `jobs add trial proposal=3f2a`.")
        typed[key.replace("-", "_")] = value
    request = named(kind).from_text(typed)
    with options.open_workspace() as workspace:
        job = workspace.jobs.submit(kind, request, priority=priority, again=again, here=here)
        _queued(workspace, job, as_json)


@app.command()
def show(job: JobId, as_json: Json = False) -> None:
    """Show one job, with what it spent and how it ended."""
    from woodshed.cli.views.jobs import show_job

    with options.open_workspace() as workspace:
        found = workspace.jobs.get(job)
    if as_json:
        options.print_json(found)
    else:
        show_job(found)


@app.command()
def cancel(job: JobId, as_json: Json = False) -> None:
    """Take a job out of the queue, or stop it."""
    with options.open_workspace() as workspace:
        cancelled = workspace.jobs.cancel(job)
    if as_json:
        options.print_json(cancelled)
    else:
        typer.echo(f"Cancelled {cancelled.id[:8]}.")


@app.command()
def triggers(as_json: Json = False) -> None:
    """Check .woodshed/triggers.toml, and list what it says."""
    from woodshed.cli.views.jobs import show_triggers

    with options.open_workspace() as workspace:
        found = workspace.jobs.triggers()
    if as_json:
        options.print_json(found)
    else:
        show_triggers(found)


@app.command()
def fire(trigger: Annotated[str, typer.Argument(metavar="TRIGGER")], as_json: Json = False) -> None:
    """Queue a trigger's job now."""
    with options.open_workspace() as workspace:
        _queued(workspace, workspace.jobs.fire(trigger), as_json)


def _queued(workspace: "Workspace", job: "Job", as_json: bool) -> None:
    from woodshed.cli.views.jobs import show_queued

    if as_json:
        options.print_json(job)
    else:
        show_queued(job, workspace.jobs.workers())

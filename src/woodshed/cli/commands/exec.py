from typing import Annotated

import typer

from woodshed.cli import options

app = options.new_app()


@app.command("exec", context_settings={"allow_interspersed_args": False})
def execute(
    command: Annotated[
        list[str], typer.Argument(metavar="COMMAND", help="With its arguments, after `--`.")
    ],
    git_hook: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Count it as this git hook: pre-commit or pre-push."),
    ] = None,
    thread: Annotated[
        str | None,
        typer.Option(metavar="@T-…|URL", help="Log it in this Amp thread, and export its id."),
    ] = None,
) -> None:
    """Run a command, and log its status, cost and calling agent."""
    import os

    from woodshed.core.callers import thread_variables
    from woodshed.core.text import excerpt
    from woodshed.integrations.live import git_hooks, processes

    os.environ.update(thread_variables(thread) if thread else {})
    marks = {git_hooks.INSIDE: "1"} if git_hook is not None else {}
    finished = processes.run(command, {**os.environ, **marks})
    if finished.error:
        typer.echo(f"woodshed: {excerpt(finished.error, 500)}", err=True)
    try:
        with options.open_workspace() as workspace:
            if git_hook is None:
                workspace.live.log_command(command, finished)
            else:
                workspace.live.log_git_hook(git_hook, command, finished)
    except Exception as error:  # Whatever happens to the log, the status is the command's.
        typer.echo(f"woodshed: not logged: {excerpt(str(error), 500)}", err=True)
    processes.end_like(finished)

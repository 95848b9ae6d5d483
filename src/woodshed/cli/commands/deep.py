from typing import TYPE_CHECKING, Annotated, Any

import typer

from woodshed.cli import options
from woodshed.cli.options import Json
from woodshed.core.errors import UsageError

if TYPE_CHECKING:
    from woodshed import Workspace
    from woodshed.core.reports import Report
    from woodshed.workspace.deep_job import DeepPass

app = options.new_app()

_MAX_CHARS = 1_000_000


@app.command()
def deep(
    operation: Annotated[
        str | None,
        typer.Argument(
            metavar="[OPERATION]",
            help="brief, said, search, around, run, findings, file, submit, dispute, reword, "
            "judge or finish. Default: say what readers have handed in.",
        ),
    ] = None,
    arguments: Annotated[
        str, typer.Argument(metavar="[JSON]", help="An object or a list of them; - reads it.")
    ] = "{}",
    as_json: Json = False,
) -> None:
    """Let an agent read the history from its shell. It starts with `deep brief`."""
    from woodshed.cli.views.deep import show_tally

    calls = _calls(arguments)
    with options.open_workspace() as workspace:
        if operation is None:
            (options.print_json if as_json else show_tally)(workspace.deep.tally())
            return
        replies = workspace.deep.call_each(operation, calls)
    if as_json:
        options.print_json(replies)
    else:
        typer.echo("\n\n".join(f"{'Refused: ' * each.failed}{each.text}" for each in replies))
    raise typer.Exit(int(any(each.failed for each in replies)))


def run_pass(
    workspace: "Workspace",
    report: "Report",
    model: str | None,
    again: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> "DeepPass | None":
    """The part of `improve` that --deep adds. A dry run ends the command."""
    from woodshed.cli.views.deep import show_pass, tell
    from woodshed.workspace.deep_job import DeepJob

    job = DeepJob(workspace.context, report, again=again)
    if job.brief is None:
        tell("An earlier pass has read every run. --again reads them anew.", "")
    if dry_run:
        if as_json:
            options.print_json({"brief": job.brief})
        elif job.brief:
            typer.echo(job.brief)
        raise typer.Exit
    if done := job.run(model, confirm=options.confirmer(yes), tell=tell):
        show_pass(done)
    elif job.brief:
        tell("Nothing was sent.", "")
    return done


def _calls(text: str) -> list[dict[str, Any]]:
    import sys

    import msgspec

    text = sys.stdin.read(_MAX_CHARS + 1) if text == "-" else text
    if len(text) > _MAX_CHARS:
        raise UsageError(f"The JSON is longer than {_MAX_CHARS:,} characters.")
    try:
        given = msgspec.json.decode(
            text.removeprefix("\ufeff"), type=dict[str, Any] | list[dict[str, Any]]
        )
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UsageError(
            f"The arguments are no JSON object, nor a list of them: {error}. "
            "In JSON, a backslash is written twice."
        ) from error
    return given if isinstance(given, list) else [given]

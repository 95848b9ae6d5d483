from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json, Yes
from woodshed.core.errors import RefusedError, UsageError

if TYPE_CHECKING:
    from datetime import datetime

    from woodshed.workspace.data import Exported

app = options.new_app()

_SHOWN = 30


@app.callback(invoke_without_command=True)
def data(ctx: typer.Context, everywhere: All = False, as_json: Json = False) -> None:
    """Query the audit log; export, import, back up and prune."""
    if options.is_bare(ctx):
        log(everywhere=everywhere, as_json=as_json)


@app.command()
def log(
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="A client or a person.")] = None,
    action: Annotated[str | None, typer.Option(metavar="NAME", help="Such as `command`.")] = None,
    errors: Annotated[bool, typer.Option("--errors", help="Only what failed.")] = False,
    fixes: Annotated[bool, typer.Option("--fixes", help="Only applies and rollbacks.")] = False,
    file: Annotated[str | None, typer.Option(metavar="PATH", help="Only this file.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="A date, 7d or 12h.")] = None,
    last: Annotated[int | None, typer.Option(metavar="N", min=1, help="Default: 30.")] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Show diffs and hashes.")] = False,
    summary: Annotated[bool, typer.Option("--summary", help="Count instead of list.")] = False,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """What Woodshed changed and what the agents did, newest first."""
    from woodshed.cli.views.data import show_log, show_summary
    from woodshed.core.audit import LogQuery

    start = _moment(since) if since else None
    query = LogQuery(agent=agent, action=action, errors=errors, fixes=fixes, file=file, since=start)
    with options.open_workspace(everywhere) as workspace:
        if summary:
            counted = workspace.data.log_summary(query, limit=last)
            (options.print_json if as_json else show_summary)(counted)
            return
        entries = workspace.data.log(query, limit=last or (None if as_json else _SHOWN + 1))
    if as_json:
        options.print_json(entries)
        return
    show_log(entries[: last or _SHOWN], diff)
    if not last and len(entries) > _SHOWN:
        typer.echo("…and older ones. Use --last N.")


@app.command()
def export(
    path: Annotated[Path | None, typer.Argument(help="Default: standard output.")] = None,
    format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="jsonl, csv, atif or store. Default: by the suffix."),
    ] = None,
    run: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this run.")] = None,
    everywhere: All = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Write runs as JSONL, CSV or ATIF, or the whole store as one file."""
    with options.open_workspace(everywhere) as workspace:
        if path is None or str(path) == "-":
            out, format = typer.get_binary_stream("stdout"), (format or "jsonl").lower()
            workspace.data.stream(out, format=format, run_ids=run or (), as_list=as_json)
            out.flush()
            return
        _may_replace(path, yes)
        _report(workspace.data.export(path, format=format, run_ids=run or ()), as_json)


@app.command()
def backup(
    path: Annotated[Path | None, typer.Argument(help="Default: in the data folder.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Copy the whole store into one file, even while it is in use."""
    _may_replace(path, yes)
    with options.open_workspace() as workspace:
        _report(workspace.data.backup(path), as_json)


@app.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="A backup, another store or exported runs.")],
    as_json: Json = False,
) -> None:
    """Add what a backup or an export holds. Nothing here is overwritten."""
    from woodshed.cli.views.data import show_copied
    from woodshed.core.reports import Observation
    from woodshed.core.text import count, printable

    with options.open_workspace() as workspace:
        result = workspace.data.import_from(path)
    if as_json:
        options.print_json(result)
    elif isinstance(result, Observation):
        for each in result.skipped:
            typer.echo(printable(f"Skipped in {each.path}: {each.reason}"), err=True)
        typer.echo(f"Imported {count(result.runs, 'run')}.")
    else:
        show_copied(result)


@app.command()
def prune(
    days: Annotated[int, typer.Option(metavar="N", min=0, help="Keep this many days.")] = 30,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    everywhere: All = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Drop old messages and outputs, unless they are cited as evidence."""
    from woodshed.cli.views.data import pruning_text

    with options.open_workspace(everywhere) as workspace:
        pruned = workspace.data.prune(days=days, dry_run=True)
        due = pruned.events or pruned.model_calls or pruned.hook_files
        if due and not dry_run:
            where = "this project" if workspace.context.scope() else "every project"
            if not options.confirmer(yes)(f"In {where}, drop {pruning_text(pruned)}?"):
                raise RefusedError("Nothing was pruned. Pass --yes to go ahead.")
            pruned = workspace.data.prune(days=days)
    if as_json:
        options.print_json(pruned)
    elif due:
        typer.echo(f"{'Would drop' if dry_run else 'Dropped'} {pruning_text(pruned)}.")
    else:
        typer.echo("There is nothing to prune.")


def _moment(text: str) -> "datetime":
    from datetime import datetime, timedelta

    from woodshed.core.records import now

    try:
        if unit := {"h": "hours", "d": "days", "w": "weeks"}.get(text[-1].lower()):
            return now() - timedelta(**{unit: float(text[:-1])})
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"--since takes a date like 2026-03-01, or 7d or 12h, not {text!r}."
        ) from error


def _may_replace(path: Path | None, yes: bool) -> None:
    if path and path.expanduser().is_file() and not options.confirmer(yes)(f"Replace {path}?"):
        raise RefusedError(f"{path} was left as it is.")


def _report(exported: "Exported", as_json: bool) -> None:
    from woodshed.core.text import count, printable

    if as_json:
        options.print_json(exported)
        return
    runs = count(exported.runs, "run")
    what = f"the whole store, with {runs}," if exported.format == "store" else runs
    typer.echo(printable(f"Wrote {what} to {exported.path}."))
    if exported.format == "jsonl":
        typer.echo(
            "Findings, proposals and profiles are not in it: `--format store` has everything."
        )

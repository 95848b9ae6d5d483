from pathlib import Path
from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json, Last, Paths, Project, Yes
from woodshed.core.errors import UsageError

app = options.new_app()


@app.command()
def improve(
    paths: Paths = None,
    project: Project = None,
    last: Last = None,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Also write the report as one page."),
    ] = None,
    deep: Annotated[
        bool, typer.Option("--deep", help="Let your own agent read the history too. It asks first.")
    ] = False,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="With --deep: the model or client that reads."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="With --deep: print the brief, and send nothing.")
    ] = False,
    again: Annotated[
        bool, typer.Option("--again", help="With --deep: also the runs that were read before.")
    ] = False,
    everywhere: All = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Find your agents' repeated mistakes, and draft a fix for each."""
    from msgspec.structs import asdict

    from woodshed.cli.histories import offer_checkpoints, warn_of_deletion
    from woodshed.cli.views.proposals import proposal_json
    from woodshed.cli.views.reading import show_skipped
    from woodshed.cli.views.report import show_report
    from woodshed.cli.views.terminal import reading_bar

    if not deep and (model or dry_run or again):
        raise UsageError("--model, --dry-run and --again go with --deep.")
    if deep and last:
        raise UsageError("--deep checks claims against all runs, so it cannot go with --last.")
    done = None
    with options.open_workspace(everywhere) as workspace:
        if not paths:
            offer_checkpoints(workspace, yes)
        with reading_bar() as progress:
            report = workspace.improve(paths or (), project=project, last=last, progress=progress)
        show_skipped(report.observation)
        if not paths:
            warn_of_deletion(workspace)
        if deep:
            from woodshed.cli.commands.deep import run_pass

            done = run_pass(workspace, report, model, again, yes, dry_run, as_json)
            report = done.report if done else report
    if html:
        from woodshed.web.report import write_report

        write_report(report, html.expanduser())
        typer.echo(f"Wrote {html}. It quotes transcripts: read it before you share it.", err=True)
    if as_json:
        fields = asdict(report) | {"proposals": list(map(proposal_json, report.proposals))}
        if done:
            fields["deep"] = {key: each for key, each in asdict(done).items() if key != "report"}
        options.print_json(fields)
    else:
        show_report(report)
    if done and done.stopped:
        raise typer.Exit(1)

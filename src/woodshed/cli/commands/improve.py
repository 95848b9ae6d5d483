from pathlib import Path
from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json, Last, Paths, Project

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
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """Find your agents' repeated mistakes, and draft a fix for each."""
    from msgspec.structs import asdict

    from woodshed.cli.views.proposals import proposal_json
    from woodshed.cli.views.report import show_report, show_skipped
    from woodshed.cli.views.terminal import reading_bar

    with options.open_workspace(everywhere) as workspace, reading_bar() as progress:
        report = workspace.improve(paths or (), project=project, last=last, progress=progress)
    show_skipped(report.observation)
    if html:
        from woodshed.web.report import write_report

        write_report(report, html.expanduser())
        typer.echo(f"Wrote {html}. It quotes transcripts: read it before you share it.", err=True)
    if as_json:
        options.print_json(
            asdict(report) | {"proposals": list(map(proposal_json, report.proposals))}
        )
    else:
        show_report(report)

from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, FindingId, Json

if TYPE_CHECKING:
    from woodshed.core.findings import Finding

app = options.new_app()

Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Record why.")]


@app.callback(invoke_without_command=True)
def findings(
    ctx: typer.Context,
    closed: Annotated[bool, typer.Option("--closed", help="The dismissed and resolved.")] = False,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """List what recurs, or show, dismiss and resolve it. Alias: insights."""
    if options.is_bare(ctx):
        from woodshed.cli.views.findings import show_findings

        with options.open_workspace(everywhere) as workspace:
            (options.print_json if as_json else show_findings)(
                workspace.findings.list(closed=closed)
            )


@app.command()
def show(finding: FindingId, as_json: Json = False) -> None:
    """One finding, with its evidence."""
    from woodshed.cli.views.findings import show_finding

    with options.open_workspace() as workspace:
        (options.print_json if as_json else show_finding)(workspace.findings.get(finding))


@app.command()
def dismiss(finding: FindingId, reason: Reason = None, as_json: Json = False) -> None:
    """Hide a finding, however often it recurs."""
    with options.open_workspace() as workspace:
        _say(workspace.findings.dismiss(finding, reason), as_json)


@app.command()
def resolve(finding: FindingId, reason: Reason = None, as_json: Json = False) -> None:
    """Hide a finding until it happens again."""
    with options.open_workspace() as workspace:
        _say(workspace.findings.resolve(finding, reason), as_json)


@app.command()
def reopen(finding: FindingId, as_json: Json = False) -> None:
    """Bring back a dismissed or resolved finding."""
    with options.open_workspace() as workspace:
        _say(workspace.findings.reopen(finding), as_json)


def _say(finding: "Finding", as_json: bool) -> None:
    if as_json:
        options.print_json(finding)
    else:
        typer.echo(f"Finding {finding.id} is {finding.status}.")

from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, FindingId, Json, Yes

if TYPE_CHECKING:
    from woodshed.core.findings import Finding
    from woodshed.core.trackers import IssueDraft

app = options.new_app()

Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Record why.")]


@app.callback(invoke_without_command=True)
def findings(
    ctx: typer.Context,
    closed: Annotated[bool, typer.Option("--closed", help="The dismissed and resolved.")] = False,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """List what recurs, or show, dismiss, resolve and file it. Alias: insights."""
    if options.is_bare(ctx):
        from woodshed.cli.views.findings import show_blind_spots, show_findings

        with options.open_workspace(everywhere) as workspace:
            found = workspace.findings.list(closed=closed)
            if as_json:
                options.print_json(found)
                return
            show_findings(found)
            if not closed:
                show_blind_spots(workspace.findings.coverage())


@app.command()
def show(finding: FindingId, as_json: Json = False) -> None:
    """One finding, with its evidence."""
    from woodshed.cli.views.findings import show_finding

    with options.open_workspace() as workspace:
        found = workspace.findings.get(finding)
        if as_json:
            options.print_json(found)
        else:
            show_finding(found, workspace.findings.filings(finding))


@app.command()
def detectors(everywhere: All = False, as_json: Json = False) -> None:
    """What each detector found, and where it cannot see."""
    from woodshed.cli.views.findings import show_coverage

    with options.open_workspace(everywhere) as workspace:
        (options.print_json if as_json else show_coverage)(workspace.findings.coverage())


@app.command()
def file(
    finding: FindingId,
    tracker: Annotated[
        str | None, typer.Option(metavar="NAME", help="beads or github. Default: the one in use.")
    ] = None,
    discovered_from: Annotated[
        str | None,
        typer.Option(metavar="ISSUE", help="Link to it. Default: the one the agent worked on."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the issue.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Create an issue for a finding, unless it has one."""
    from woodshed.cli.views.findings import issue_text, show_filing

    def confirm(draft: "IssueDraft") -> bool:
        if not yes:
            typer.echo(issue_text(draft), err=True)
        return options.confirmer(yes)("Publish this issue, with its quotes from your transcripts?")

    with options.open_workspace() as workspace:
        if dry_run:
            draft = workspace.findings.draft_issue(finding)
            if as_json:
                options.print_json(draft)
            else:
                typer.echo(issue_text(draft))
            return
        filing = workspace.findings.file(
            finding, tracker=tracker, discovered_from=discovered_from, confirm=confirm
        )
    (options.print_json if as_json else show_filing)(filing)


@app.command()
def dismiss(
    finding: FindingId,
    reason: Reason = None,
    as_json: Json = False,
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[MORE]...", help="Dismiss these too.")
    ] = None,
) -> None:
    """Hide findings, however often they recur."""
    with options.open_workspace() as workspace:
        dismissed = workspace.findings.dismiss_many([finding, *(more or ())], reason)
    if as_json and more:
        options.print_json(dismissed)
        return
    for each in dismissed:
        _say(each, as_json)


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

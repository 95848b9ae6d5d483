from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json, Last
from woodshed.core.errors import UsageError

app = options.new_app()


@app.command()
def diagnose(
    last: Last = None,
    explain: Annotated[
        str | None, typer.Option(metavar="ID", help="Find the root cause of a run or a finding.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Explains what rules cannot.")
    ] = None,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """Find what recurs in the runs read, or explain one failure."""
    if explain is None:
        from woodshed.cli.views.findings import show_findings

        if model:
            raise UsageError("--model goes with --explain.")
        with options.open_workspace(everywhere) as workspace:
            findings = workspace.diagnose(last=last)
        (options.print_json if as_json else show_findings)(findings)
        return
    from woodshed.cli.views.root_causes import explanation_json, show_explanation
    from woodshed.features.graph import root_causes

    if last:
        raise UsageError("Give --last or --explain, not both.")
    with options.open_workspace(everywhere) as workspace:
        explanation = root_causes.explain(workspace.context, explain, model)
    if as_json:
        options.print_json(explanation_json(explanation))
    else:
        show_explanation(explanation)

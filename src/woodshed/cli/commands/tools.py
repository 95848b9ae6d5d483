from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from woodshed.cli import options
from woodshed.cli.options import Json, ProposalId
from woodshed.core.components.tool import Access
from woodshed.core.errors import UsageError, WoodshedError

if TYPE_CHECKING:
    from woodshed.core.components.tool import Tool
    from woodshed.features.tools.making import Made

app = options.new_app()

Name = Annotated[str, typer.Argument(metavar="TOOL")]
File = typer.Argument(exists=True, dir_okay=False)
Examples = Annotated[
    list[str] | None,
    typer.Option(
        "--example", metavar="CALL", help='A tool\'s independent check, as JSON: "a b", 2 => 4'
    ),
]
Reach = Annotated[Access | None, typer.Option(help="What a tool may do to the project's files.")]


@app.callback(invoke_without_command=True)
def tools(ctx: typer.Context, as_json: Json = False) -> None:
    """List the generated tools; show, call, add or check one."""
    if not options.is_bare(ctx):
        return
    from woodshed.cli.views.tools import show_tools, tool_json

    with options.open_workspace() as workspace:
        if as_json:
            options.print_json([tool_json(workspace, each) for each in workspace.tools.list()])
        else:
            show_tools(workspace)


@app.command()
def show(name: Name, as_json: Json = False) -> None:
    """Show a live tool: its origin, its record, its code and its tests."""
    from woodshed.cli.views.tools import show_tool, tool_json

    with options.open_workspace() as workspace:
        tool = workspace.tools.get(name)
        if as_json:
            code = {"source": tool.source, "tests": tool.tests}
            options.print_json(tool_json(workspace, tool) | code)
        else:
            show_tool(workspace, tool)


@app.command()
def call(
    name: Name,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME=VALUE]...", help="A value that is not text is JSON."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Run a live tool in the sandbox, as an agent would."""
    from woodshed.core.text import printable

    with options.open_workspace() as workspace:
        tool = workspace.tools.get(name)
        result = workspace.tools.call(name, dict(_pair(tool, each) for each in arguments or ()))
    if as_json:
        options.print_json(result)
    elif result.ok:
        typer.echo(printable(result.text).rstrip("\n"))
    if not result.ok:
        raise WoodshedError(result.text)


@app.command()
def add(
    source: Annotated[Path, File],
    tests: Annotated[Path, File],
    access: Reach = None,
    examples: Examples = None,
    as_json: Json = False,
) -> None:
    """Check and propose a tool that you wrote: a typed, documented function, and its tests."""
    with options.open_workspace() as workspace:
        made = workspace.tools.request(
            f"the tool in {source.name}",
            source=_read(source),
            tests=_read(tests),
            access=access,
            examples=examples or (),
        )
    _report(made, as_json)


@app.command()
def check(proposal: ProposalId, as_json: Json = False) -> None:
    """Run a proposed tool's checks again."""
    with options.open_workspace() as workspace:
        made = workspace.tools.check(proposal)
    _report(made, as_json)


def _report(made: "Made", as_json: bool) -> None:
    from woodshed.cli.views.proposals import proposal_json
    from woodshed.cli.views.tools import show_made

    assert made.proposal
    if as_json:
        options.print_json(proposal_json(made.proposal) | {"results": made.checks})
    else:
        show_made([made])
    if made.proposal.checks != "passed":
        raise typer.Exit(1)


def _read(path: Path) -> str:
    """As Python would: by its byte order mark or its coding line."""
    import tokenize

    try:
        with tokenize.open(path) as file:
            return file.read()
    except (OSError, SyntaxError, UnicodeError) as error:
        raise UsageError(f"Cannot read {path} as Python source: {error}") from error


def _pair(tool: "Tool", given: str) -> tuple[str, Any]:
    import json

    name, equals, value = given.partition("=")
    if not equals:
        raise UsageError(f"Write NAME=VALUE, not {given!r}: {tool.specification.signature}")
    types = {each.name: each.type for each in tool.specification.arguments}
    try:
        return name, value if types.get(name) in ("str", "str | None") else json.loads(value)
    except ValueError:
        return name, value  # The call says which type it should have been.

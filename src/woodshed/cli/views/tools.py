"""Tools: their checks, their code and how they fare."""

from collections.abc import Iterator, Sequence
from typing import Any

from rich.text import Text

from woodshed import Workspace
from woodshed.cli.views.terminal import fields, plain, prose, show, table
from woodshed.core import wording
from woodshed.core.components.tool import Tool
from woodshed.core.proposals import Checks, Proposal
from woodshed.core.text import count, one_line
from woodshed.features.tools.making import Made
from woodshed.features.tools.records import Check, Health, Step

_WORDS = {
    Checks.PASSED: ("Passed", "green"),
    Checks.FAILED: ("Failed", "red"),
    Checks.EMPTY: ("None", "yellow"),
    Checks.NOT_RUN: ("Could not run", "yellow"),
}
_PROBLEMS_SHOWN = 8


def check_rows(checks: Sequence[Check]) -> Iterator[tuple[str, Text]]:
    done = {each.step: each for each in checks}
    for step in Step:
        if (check := done.get(step)) is None:
            yield step.capitalize(), plain("Not reached.", "dim")
            continue
        problems = "".join(f"\n{one_line(each, 400)}" for each in check.problems[:_PROBLEMS_SHOWN])
        verdict = Text.assemble(_WORDS[check.outcome], plain(f": {check.summary}{problems}"))
        yield step.capitalize(), verdict


def proposal_rows(workspace: Workspace, proposal: Proposal) -> Iterator[tuple[str, str | Text]]:
    if checks := workspace.tools.checks(proposal):
        yield from check_rows(checks)
    else:
        yield "Checks", f"Not run yet: `woodshed tools check {proposal.id[:8]}`."


def show_made(made: Sequence[Made]) -> None:
    if not made:
        show("No opportunity, request or failing tool waits. Describe a tool with --request TEXT.")
    for place, each in enumerate(made):
        show(*[""] * bool(place))
        if each.proposal and isinstance(tool := each.proposal.change.add, Tool):
            show(plain(tool.specification.signature, "bold"), fields(check_rows(each.checks)))
        show(prose(each.message))


def tool_json(workspace: Workspace, tool: Tool) -> dict[str, Any]:
    told = tool.specification
    return {
        "name": tool.name,
        "signature": told.signature,
        "description": told.description,
        "access": told.access,
        "input_schema": told.input_schema,
        "health": workspace.tools.health(tool),
    }


def show_tools(workspace: Workspace) -> None:
    rows = [
        (
            each.name,
            each.specification.access,
            _health(workspace.tools.health(each)),
            prose(one_line(each.specification.description, 200)),
        )
        for each in workspace.tools.list()
    ]
    if rows:
        show(table(["name", "access", "calls", "what it does"], rows))
    else:
        show("No live tools. `woodshed propose --kind tool` drafts them.")
    for request in workspace.tools.requests():
        show(plain(f"Waits for a model: {one_line(request.text, 200)}"))


def show_tool(workspace: Workspace, tool: Tool) -> None:
    entry = next((each for each in workspace.graph.tools() if each.name == tool.name), None)
    origin = None
    if entry:
        source = entry.provenance
        finding = f", from finding {source.finding}" if source.finding else ""
        origin = f"By {source.author}{finding}. Applied {wording.day(source.at)}: {source.proposal}"
    health = workspace.tools.health(tool)
    speed = f"; {health.median_seconds:.2f} s each" if health.median_seconds else ""
    failed = [each.result.text for each in workspace.tools.calls(tool) if not each.result.ok]
    rows = [
        ("Origin", origin),
        ("Calls", _health(health) + speed),
        ("Last failure", one_line(failed[-1], 400) if failed else None),
    ]
    show(fields(rows), "", plain(tool.describe()))


def _health(health: Health) -> str:
    failed = f", {health.failures} failed" if health.failures else ""
    return count(health.calls, "call") + failed + (" (failing)" if health.failing else "")

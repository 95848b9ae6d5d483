"""Keeps the graph's tools in step with the live profiles, whenever the graph is used."""

from woodshed.context import Context
from woodshed.core.components.tool import Tool
from woodshed.core.graph import Provenance, ToolEntry
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Proposal
from woodshed.features.tools import tables
from woodshed.features.tools.records import health_of
from woodshed.store import graph, profiles, proposals
from woodshed.store.database import Transaction


def catch_up(context: Context, projects: tuple[str, ...]) -> None:
    user = context.machine.user
    with context.store.write() as db:
        applied = [each for each in proposals.everything(db) if each.applied_at]
        made = {
            each.change.add.digest: each for each in applied if isinstance(each.change.add, Tool)
        }
        ours = {each.id for each in made.values()}
        for project in projects if made else ():
            live = {
                tool.name: _entry(db, tool, made[tool.digest])
                for name in ((PERSONAL, project) if project == projects[0] else (project,))
                for tool in profiles.live(db, name).components
                if isinstance(tool, Tool) and tool.digest in made
            }
            known = graph.tools_of(db, [project])
            for entry in known:
                if entry.name not in live and entry.provenance.proposal in ours:
                    graph.remove_tool(db, project, entry.name, user)
            for entry in live.values():
                if entry not in known:
                    graph.put_tool(db, project, entry, user)


def _entry(db: Transaction, tool: Tool, proposal: Proposal) -> ToolEntry:
    health = health_of(tables.calls(db, tool.digest))
    metrics = {
        "calls": health.calls,
        "failures": health.failures,
        "median_seconds": health.median_seconds,
        "peak_memory_mb": health.peak_memory_mb,
    }
    return ToolEntry(
        name=tool.name,
        signature=tool.specification.signature,
        description=tool.specification.description,
        usage_examples=tool.usage,
        performance_metrics={name: value for name, value in metrics.items() if value is not None},
        provenance=Provenance(
            author=proposal.author.value,
            at=proposal.applied_at or proposal.created_at,
            finding=proposal.finding,
            proposal=proposal.id,
        ),
    )

"""The code graph, as the API offers it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.errors import NotFoundError, UsageError
from woodshed.core.graph import Graph, Indexed, Place, ToolEntry
from woodshed.features.graph import tool_entries
from woodshed.store import events, findings, graph, runs

if TYPE_CHECKING:
    from woodshed.features.graph.snapshots import Snapshot


class CodeGraph:
    """Its methods import the parsers, which no other command should wait for."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def index(self) -> Indexed:
        """Reads the source files of this repository that are new or have changed."""
        from woodshed.loop.diagnose.graph.index import index

        context = self._context
        return index(context.store, context.checkout, context.machine.user)

    def query(self, path: str | Path) -> Place:
        """What tends to go wrong in a file or folder, and what worked. Updates the index first."""
        from woodshed.integrations.code.repository import last_changes
        from woodshed.loop.diagnose.graph import traces
        from woodshed.loop.diagnose.graph.query import GraphQuery

        context, projects = self._context, self._context.projects()
        self.index()
        inside = self._inside(Path(path))
        traces.catch_up(context.store, projects)
        tool_entries.catch_up(context, projects)
        with context.store.read() as db:
            place = GraphQuery(db, context.checkout.project, projects).place(inside)
        if not (place.troubles or (context.root / inside).exists()):
            raise NotFoundError(f"There is no {inside} in {context.root}.")
        if place.last_change is None and (context.root / inside).is_file():
            return replace(place, last_change=last_changes(context.root, [inside]).get(inside))
        return place

    def around(self, finding_id: str) -> Graph:
        """The nodes and edges near a finding, from the index as it stands, in any folder."""
        from woodshed.loop.diagnose.graph.query import GraphQuery

        context = self._context
        with context.store.read() as db:
            finding = findings.find(db, finding_id)
        here = not finding.projects or not set(finding.projects).isdisjoint(context.projects())
        project = context.checkout.project if here else finding.projects[0]
        tool_entries.catch_up(context, finding.projects)
        with context.store.read() as db:
            return GraphQuery(db, project, finding.projects).around(finding)

    def snapshot(self, run_id: str, event_id: str | None = None) -> "Snapshot":
        """The folder, files and definitions at hand at one call: by default, the last to fail."""
        from woodshed.features.graph.snapshots import snapshot_of
        from woodshed.loop.diagnose.graph.query import GraphQuery

        context = self._context
        with context.store.read() as db:
            run = runs.find(db, run_id)
        here = run.project in context.projects() and (context.root / ".git").exists()
        if here:
            self.index()
        with context.store.read() as db:
            project = context.checkout.project if here else run.project
            structure = GraphQuery(db, project, (run.project,)).structure
            return snapshot_of(run, list(events.of_run(db, run.id)), event_id, structure)

    def add_tool(self, tool: ToolEntry, project: str | None = None) -> None:
        """Enters a tool, or replaces the entry of that name. It hangs on its finding."""
        project = project or self._context.projects()[0]
        with self._context.store.write() as db:
            graph.put_tool(db, project, tool, self._context.machine.user)

    def remove_tool(self, name: str, project: str | None = None) -> None:
        project = project or self._context.projects()[0]
        with self._context.store.write() as db:
            graph.remove_tool(db, project, name, self._context.machine.user)

    def tools(self) -> list[ToolEntry]:
        projects = self._context.projects()
        tool_entries.catch_up(self._context, projects)
        with self._context.store.read() as db:
            return graph.tools_of(db, projects)

    def _inside(self, path: Path) -> str:
        """A path from the current folder, or else from the repository's root."""
        root = self._context.root
        full = Path(os.path.realpath(self._context.machine.cwd / path))
        if not os.path.lexists(full) and os.path.lexists(root / path):
            full = Path(os.path.realpath(root / path))
        if not full.is_relative_to(root):
            raise UsageError(f"{path} is outside this repository, {root}.")
        return full.relative_to(root).as_posix()

"""Answers questions about a place or a finding. Experience is joined to the code at each asking,
so the graph is never out of step with the findings and the live plans."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import msgspec

from woodshed.core.components.plan import Plan
from woodshed.core.findings import Finding, FindingKind, Occurrence
from woodshed.core.graph import Edge, Graph, Node, NodeKind, Place, Relation, Trouble
from woodshed.core.records import fingerprint
from woodshed.loop.diagnose.graph.structure import Structure
from woodshed.loop.diagnose.graph.traces import traces, traces_in
from woodshed.store import findings, graph, profiles, proposals, root_causes
from woodshed.store.database import Transaction

_N, _R = NodeKind, Relation


class Drawing:
    """A graph in the making. A node or an edge that is added twice is there once."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}
        self._edges: dict[Edge, None] = {}

    def node(self, kind: NodeKind, key: str, label: str = "", /, **data: object) -> str:
        node = Node(id=f"{kind}:{key}", kind=kind, label=label or key, data=data)
        if data or node.id not in self._nodes:
            self._nodes[node.id] = node
        return node.id

    def code(self, place: str) -> str:
        """A file, or a definition with its file."""
        path, _, name = place.partition("::")
        file = self.node(_N.FILE, path)
        if not name:
            return file
        self.edge(file, _R.DEFINES, definition := self.node(_N.DEFINITION, place, name))
        return definition

    def edge(self, source: str, relation: Relation, target: str) -> None:
        self._edges[Edge(source=source, relation=relation, target=target)] = None

    def graph(self) -> Graph:
        return Graph(nodes=tuple(self._nodes.values()), edges=tuple(self._edges))


class GraphQuery:
    """One project's graph. `projects` are the names that its runs are filed under."""

    def __init__(self, db: Transaction, project: str, projects: tuple[str, ...]) -> None:
        self._db = db
        self._projects = projects
        self.structure = Structure(graph.files_of(db, project))

    def place(self, path: str) -> Place:
        """`path` is a file or a folder, from the repository's root, which is `.`."""

        def inside(other: str) -> bool:
            return path == "." or other == path or other.startswith((f"{path}/", f"{path}::"))

        structure, drawing = self.structure, Drawing()
        files = [file for file in structure.files.values() if inside(file.path)]
        one = structure.files.get(path)
        imports = sorted({each for file in files for each in structure.imports(file.path)})
        imports = [each for each in imports if not inside(each)]
        users = [
            other
            for other in structure.files
            if not inside(other) and any(map(inside, structure.imports(other)))
        ]
        here = drawing.node(_N.FILE, path)
        for other in imports:
            drawing.edge(here, _R.IMPORTS, drawing.code(other))
        for other in users:
            drawing.edge(drawing.code(other), _R.IMPORTS, here)
        for definition in one.definitions if one else ():
            drawing.code(f"{path}::{definition.name}")
        hierarchy = [
            pair
            for pair in self._hierarchy([path, *users] if one else ())
            if any(map(inside, pair))
        ]
        for heir, base in hierarchy:
            drawing.edge(drawing.code(heir), _R.EXTENDS, drawing.code(base))
        troubles = self._troubles(self._traces, inside)
        strategies = [
            each
            for each in self._findings
            if each.kind is FindingKind.STRATEGY and any(map(inside, each.details.get("paths", ())))
        ]
        self._draw_troubles(drawing, troubles)
        related = {each.finding for each in troubles}
        for finding in [*strategies, *(each for each in self._findings if each.id in related)]:
            self._draw_finding(drawing, finding)
        changes = [file.last_change for file in files if file.last_change]
        return Place(
            path=path,
            files=len(files),
            last_change=max(changes, key=lambda each: each.at, default=None),
            skipped=one.skipped if one else None,
            definitions=one.definitions if one else (),
            imports=tuple(imports),
            imported_by=tuple(users),
            extended_by=tuple(dict.fromkeys(heir for heir, _ in hierarchy if not inside(heir))),
            troubles=tuple(troubles),
            strategies={each.id: each.title for each in strategies},
            graph=drawing.graph(),
        )

    def around(self, finding: Finding) -> Graph:
        """A finding, the code that it touches, and the plans and tools that came of it."""
        drawing, events = Drawing(), {each.event for each in finding.evidence}
        centre = self._draw_finding(drawing, finding)
        cited = traces_in(self._db, {each.run for each in finding.evidence})
        own = [each for each in cited if each.event in events]
        troubles = self._troubles(own, lambda _: True)
        for error in self._draw_troubles(drawing, troubles):
            drawing.edge(error, _R.PART_OF, centre)
        paths = {place.partition("::")[0] for each in troubles for place in each.places}
        for path in sorted(paths & self.structure.files.keys()):
            for other in self.structure.imports(path):
                drawing.edge(drawing.code(path), _R.IMPORTS, drawing.code(other))
        return drawing.graph()

    @cached_property
    def _traces(self) -> list[Occurrence]:
        return traces(self._db, self._projects)

    @cached_property
    def _findings(self) -> list[Finding]:
        return findings.current(self._db, self._projects)

    def _hierarchy(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        for path in paths:
            for heir in self.structure.files[path].definitions:
                for name in heir.bases:
                    if found := self.structure.base(path, name):
                        yield f"{path}::{heir.name}", f"{found[0]}::{found[1].name}"

    def _places(self, trace: Occurrence) -> Iterator[str]:
        for mentioned, line in trace.details["places"]:
            path = self.structure.locate(mentioned)
            definition = self.structure.files[path].definition_at(line) if path and line else None
            yield f"{path}::{definition.name}" if definition else path or mentioned

    def _troubles(
        self, among: Iterable[Occurrence], inside: Callable[[str], bool]
    ) -> list[Trouble]:
        groups: dict[tuple[str, ...], list[Occurrence]] = defaultdict(list)
        for trace in among:
            if any(map(inside, self._places(trace))):
                groups[trace.cause].append(trace)
        filed = {seen.event: each.id for each in self._findings[::-1] for seen in each.evidence}
        causes = root_causes.everything(self._db, self._projects)
        explained = {each.failure_event: each.root_cause for each in causes}
        troubles = []
        for cause, group in groups.items():
            worked = Counter(each.details["worked"] for each in group if each.details["worked"])
            places = Counter(
                place for each in group for place in self._places(each) if inside(place)
            )
            events = [each.event for each in group]
            troubles.append(
                Trouble(
                    error_type=cause[0],
                    message=group[-1].result,
                    action=group[-1].action,
                    runs=tuple(dict.fromkeys(each.root for each in group)),
                    occurrences=len(group),
                    last_seen=max((each.at for each in group if each.at), default=None),
                    places=tuple(place for place, _ in places.most_common(5)),
                    worked=tuple(text for text, _ in worked.most_common(3)),
                    finding=next(filter(None, map(filed.get, events)), None),
                    root_cause=next(filter(None, map(explained.get, events)), None),
                )
            )
        return sorted(troubles, key=lambda each: (-len(each.runs), -each.occurrences, each.message))

    def _draw_troubles(self, drawing: Drawing, troubles: Iterable[Trouble]) -> list[str]:
        errors = []
        for each in troubles:
            key = fingerprint(each.error_type, each.message)
            about = {"type": each.error_type, "runs": len(each.runs), "root_cause": each.root_cause}
            errors.append(error := drawing.node(_N.ERROR, key, each.message, **about))
            for place in each.places:
                drawing.edge(error, _R.CAUSES_FAILURE, drawing.code(place))
            if each.finding:
                drawing.edge(error, _R.PART_OF, drawing.node(_N.FINDING, each.finding))
        return errors

    def _draw_finding(self, drawing: Drawing, finding: Finding) -> str:
        strategy = finding.kind is FindingKind.STRATEGY
        kind = _N.SEQUENCE if strategy else _N.FINDING
        centre = drawing.node(kind, finding.id, finding.title, runs=finding.runs)
        if strategy and (problem := finding.details.get("problem")):
            drawing.edge(centre, _R.SOLVES_EFFICIENTLY, drawing.node(_N.PROBLEM, problem))
        for plan in self._plans_from(finding):
            whole = drawing.node(_N.PLAN, plan.id, plan.name, when=plan.when)
            drawing.edge(whole, _R.DERIVED_FROM, centre)
            for number, step in enumerate(plan.steps, 1):
                node = drawing.node(_N.PLAN_STEP, f"{plan.id}.{number}", step.command or step.name)
                drawing.edge(node, _R.PART_OF, whole)
                for each in step.preconditions:
                    needed = drawing.node(_N.PRECONDITION, each.command, reason=each.reason)
                    drawing.edge(needed, _R.REQUIRED_FOR, node)
        for tool in graph.tools_of(self._db, self._projects):
            if tool.provenance.finding == finding.id:
                node = drawing.node(_N.TOOL, tool.name, **msgspec.to_builtins(tool))
                drawing.edge(node, _R.DERIVED_FROM, centre)
        return centre

    def _plans_from(self, finding: Finding) -> list[Plan]:
        """The live plans that a finding began or refined, as they stand now."""
        made = [each for each in proposals.everything(self._db) if each.finding == finding.id]
        return [
            live
            for proposal in made
            for live in profiles.live(self._db, proposal.profile).components
            if isinstance(live, Plan) and live.id == proposal.change.component.id
        ]

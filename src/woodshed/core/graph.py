"""The code graph: what the source declares, and what experience has added to it."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import msgspec

from woodshed.core.records import Record


class Definition(Record, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    """With those around it, as in `Cart.total`."""
    kind: str
    """`function`, `class`, `interface` or `type`."""
    line: int
    end_line: int
    bases: tuple[str, ...] = ()
    """What it extends, embeds or implements."""


class LastChange(Record, frozen=True, kw_only=True):
    commit: str
    author: str
    at: datetime


class Skip(StrEnum):
    BINARY = "binary"
    UNPARSED = "does not parse"
    TOO_LARGE = "too large"
    UNREADABLE = "unreadable"


class CodeFile(Record, frozen=True, kw_only=True, omit_defaults=True):
    path: str
    language: str
    lines: int = 0
    definitions: tuple[Definition, ...] = ()
    imports: tuple[str, ...] = ()
    """As written."""
    last_change: LastChange | None = None
    skipped: Skip | None = None

    def definition_at(self, line: int) -> Definition | None:
        around = [each for each in self.definitions if each.line <= line <= each.end_line]
        return max(around, key=lambda each: each.line, default=None)


class Indexed(Record, frozen=True, kw_only=True):
    """`updated` and `removed` count this indexing's work. The rest describe the whole graph."""

    files: int
    lines: int
    definitions: int
    imports: int
    updated: int
    removed: int
    skipped: dict[str, int]
    """Source files left out, by reason."""
    other_files: int
    """Files in no language that is indexed."""


class NodeKind(StrEnum):
    FILE = "file"
    DEFINITION = "definition"
    ERROR = "error"
    FINDING = "finding"
    SEQUENCE = "sequence"
    PROBLEM = "problem"
    PLAN = "plan"
    PLAN_STEP = "plan_step"
    PRECONDITION = "precondition"
    TOOL = "tool"


class Relation(StrEnum):
    DEFINES = "DEFINES"
    IMPORTS = "IMPORTS"
    EXTENDS = "EXTENDS"
    CAUSES_FAILURE = "CAUSES_FAILURE"
    SOLVES_EFFICIENTLY = "SOLVES_EFFICIENTLY"
    REQUIRED_FOR = "REQUIRED_FOR"
    PART_OF = "PART_OF"
    DERIVED_FROM = "DERIVED_FROM"


class Node(Record, frozen=True, kw_only=True):
    id: str
    kind: NodeKind
    label: str
    data: dict[str, Any] = msgspec.field(default_factory=dict)


class Edge(Record, frozen=True, kw_only=True):
    source: str
    relation: Relation
    target: str


class Graph(Record, frozen=True, kw_only=True):
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()


class Provenance(Record, frozen=True, kw_only=True):
    author: str
    at: datetime
    finding: str | None = None
    proposal: str | None = None


class ToolEntry(Record, frozen=True, kw_only=True):
    """A generated tool, as the graph knows it."""

    name: str
    signature: str
    description: str
    provenance: Provenance
    usage_examples: tuple[str, ...] = ()
    performance_metrics: dict[str, float] = msgspec.field(default_factory=dict)


class Trouble(Record, frozen=True, kw_only=True):
    """One error, as often as it has been traced to a place."""

    error_type: str
    message: str
    action: str
    runs: tuple[str, ...]
    occurrences: int
    last_seen: datetime | None
    places: tuple[str, ...]
    """Files, or definitions as `path::name`."""
    worked: tuple[str, ...] = ()
    """What came before the same command passed, most frequent first."""
    finding: str | None = None
    root_cause: str | None = None


class Place(Record, frozen=True, kw_only=True):
    """All that is known about a file or a folder."""

    path: str
    files: int
    last_change: LastChange | None = None
    skipped: Skip | None = None
    definitions: tuple[Definition, ...] = ()
    imports: tuple[str, ...] = ()
    """Files of this repository, outside the place."""
    imported_by: tuple[str, ...] = ()
    extended_by: tuple[str, ...] = ()
    troubles: tuple[Trouble, ...] = ()
    strategies: dict[str, str] = msgspec.field(default_factory=dict)
    """The titles, by finding, of strategies from runs that changed it."""
    graph: Graph = Graph()

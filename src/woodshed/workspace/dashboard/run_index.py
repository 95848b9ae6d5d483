"""Searches and filters the field runs, from one short line for each that is kept in memory."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from woodshed.core import trends
from woodshed.core.projects import Scope
from woodshed.core.runs import Run

UNKNOWN_OUTCOME = "unknown"


@dataclass(frozen=True)
class RunFilter:
    words: Sequence[str] = ()
    client: str = ""
    outcome: str = ""
    first: date | None = None
    last: date | None = None


class Line(NamedTuple):
    id: str
    root: str
    project: str
    client: str
    outcome: str
    day: date | None
    text: str
    nested: bool
    """It is a subagent, and its parent's page lists it."""


class RunIndex:
    def __init__(self, runs: Sequence[Run]) -> None:
        """`runs` are newest first, and so are all results."""
        known, days = {run.id for run in runs}, trends.first_days(runs)
        self._lines = [_line(run, days[run.root], run.parent in known) for run in runs]
        self._subagents = defaultdict(list)
        self._clients = defaultdict(set)
        for run in runs:
            self._clients[run.project].add(run.source)
            if run.parent:
                self._subagents[run.parent].append(run.id)

    def clients(self, scope: Scope) -> list[str]:
        projects = self._clients if scope is None else scope
        return sorted({each for name in projects for each in self._clients.get(name, ())})

    def subagents(self, run_id: str) -> list[str]:
        return self._subagents.get(run_id, [])

    def matching(self, scope: Scope, wanted: RunFilter) -> list[Line]:
        """Subagents are left to their parents, unless words are searched for."""
        found = self._lines if wanted.words else [e for e in self._lines if not e.nested]
        if scope is not None:
            found = [each for each in found if each.project in scope]
        if wanted.client:
            found = [each for each in found if each.client == wanted.client]
        if wanted.outcome:
            found = [each for each in found if each.outcome == wanted.outcome]
        if wanted.first or wanted.last:
            first, last = wanted.first or date.min, wanted.last or date.max
            found = [each for each in found if each.day and first <= each.day <= last]
        for word in map(str.casefold, wanted.words):
            found = [each for each in found if word in each.text]
        return found


def _line(run: Run, day: date | None, nested: bool) -> Line:
    names = (run.id, run.native_id, run.title, run.model, run.user, *run.context.values())
    text = " ".join(filter(None, (*names, *run.tally.tools, *run.tally.errors))).casefold()
    outcome = run.outcome or UNKNOWN_OUTCOME
    return Line(run.id, run.root, run.project, run.source, outcome, day, text, nested)

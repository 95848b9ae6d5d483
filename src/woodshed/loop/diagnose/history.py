"""What detectors may ask about the runs under diagnosis."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from woodshed.core.events import ToolCall
from woodshed.core.runs import Run
from woodshed.store import events
from woodshed.store.database import Transaction


class StoredHistory:
    def __init__(self, db: Transaction, runs: Sequence[Run], min_runs: int) -> None:
        self._db = db
        self.runs = runs
        self.min_runs = min_runs
        self.by_id = {run.id: run for run in runs}
        self._roots: dict[str, set[str]] = defaultdict(set)
        self._starts: dict[str, list[datetime]] = defaultdict(list)
        for run in runs:
            self._roots[run.project].add(run.root)
            if run.started_at and not run.parent and run.tally.tool_calls:
                self._starts[run.project].append(run.started_at)

    def count_runs(self, projects: Iterable[str], since: datetime | None = None) -> int:
        if since:
            return sum(at > since for project in projects for at in self._starts[project])
        return len(set().union(*(self._roots[project] for project in projects)))

    def calls(
        self,
        projects: Iterable[str],
        containing: str,
        since: datetime | None = None,
        limit: int = 400,
    ) -> list[tuple[Run, ToolCall]]:
        found = events.shell_calls(self._db, tuple(projects), containing, since, limit)
        return [(self.by_id[call.run], call) for call in found if call.run in self.by_id]

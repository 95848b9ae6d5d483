"""Reports the lines of instruction files that mislead, and the rules that keep being broken."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from woodshed.core.detectors import History
from woodshed.core.events import Event
from woodshed.core.findings import Finding, Occurrence
from woodshed.core.runs import Run
from woodshed.integrations import git
from woodshed.loop.diagnose.instructions.work import record, works_of

_LATEST_RUNS = 500
"""What misleads today shows in these, so a longer history costs no more."""
_FOLDERS_TRIED = 20


class InstructionDetector:
    name = "instructions"
    version: int | str = 3
    per_project = True

    def __init__(self) -> None:
        self.here: tuple[Path, Callable[[], Sequence[str]]] | None = None
        """The checkout that the command runs in, and the names of its project."""

    def scan(self, run: Run, events: Sequence[Event]) -> Iterable[Occurrence]:
        return record(run, events)

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        from woodshed.loop.diagnose.instructions.audit import Audit
        from woodshed.loop.diagnose.instructions.findings import findings_of

        for project in sorted({each.project for each in occurrences}):
            ids = dict.fromkeys(each.run for each in occurrences if each.project == project)
            runs = [history.by_id[each] for each in reversed(ids)]
            if root := self._root(project, runs):
                audit = Audit(root, works_of(occurrences, runs, _LATEST_RUNS), history.min_runs)
                yield from findings_of(audit.lines(every_rule=False), history, self.name)

    def _root(self, project: str, runs: Sequence[Run]) -> Path | None:
        if self.here and project in self.here[1]():
            return self.here[0]
        folders = dict.fromkeys(Path(run.folder) for run in runs[:_FOLDERS_TRIED] if run.folder)
        checkouts = filter(None, (git.checkout_of(each) for each in folders if each.is_absolute()))
        return next((Path(each.root) for each in checkouts if each.project == project), None)

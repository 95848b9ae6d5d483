"""Has each detector note what it sees in a run: once, and again when the run has grown."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from woodshed.core.detectors import Detector
from woodshed.core.events import Event
from woodshed.core.findings import Occurrence
from woodshed.core.projects import Scope
from woodshed.core.redaction import redact
from woodshed.core.runs import Run
from woodshed.core.text import one_line
from woodshed.store import scans
from woodshed.store.database import Store
from woodshed.store.scans import Scan
from woodshed.store.sweep import sweep

CRASH = ("the detector crashed",)
"""Stored in place of a scan's occurrences, so that every later diagnosis reports it too."""

_PIECE_EVENTS = 20_000


def error_text(error: Exception) -> str:
    return one_line(redact(f"{type(error).__name__}: {error}"), 200)


def scan_new_run(
    detectors: Sequence[Detector], run: Run, events: Sequence[Event]
) -> list[scans.Row]:
    """For whoever has a new run's events at hand, to save reading them back."""
    return list(map(scans.row_of, _scan(run, 1, iter(events), detectors)))


def scan_changed_runs(store: Store, detectors: Sequence[Detector], scope: Scope = None) -> None:
    with store.read() as db:
        behind = scans.behind(db, {each.name: str(each.version) for each in detectors}, scope)
    due = {run: [each for each in detectors if each.name in names] for run, names in behind.items()}

    def scan(run: Run, revision: int, stream: Iterable[Event]) -> list[scans.Row]:
        return list(map(scans.row_of, _scan(run, revision, iter(stream), due[run.id])))

    for done in sweep(store, list(due), scan):
        with store.write() as db:
            scans.put(db, [row for rows in done for row in rows])


def _scan(
    run: Run, revision: int, stream: Iterator[Event], due: Sequence[Detector]
) -> Iterator[Scan]:
    found: dict[str, list[Occurrence]] = {detector.name: [] for detector in due}
    while piece := list(islice(stream, _PIECE_EVENTS)):
        for detector in due:
            try:
                found[detector.name] += detector.scan(run, piece)
            except Exception as error:  # One odd run must not cost the report.
                crash = Occurrence(
                    cause=CRASH,
                    run=run.id,
                    event="",
                    at=None,
                    action="",
                    result=error_text(error),
                )
                found[detector.name].append(crash)
    for detector in due:
        yield Scan(
            detector=detector.name,
            version=str(detector.version),
            run=run.id,
            revision=revision,
            occurrences=found[detector.name],
        )

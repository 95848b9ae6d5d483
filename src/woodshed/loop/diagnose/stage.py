"""Scans the runs that are new or have grown, then draws the findings again."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice

from msgspec.structs import replace

from woodshed.core import jams
from woodshed.core.detectors import Detector
from woodshed.core.events import Event
from woodshed.core.findings import Finding, FindingStatus, Occurrence
from woodshed.core.projects import Scope, in_scope
from woodshed.core.records import fingerprint
from woodshed.core.redaction import redact
from woodshed.core.reports import newest
from woodshed.core.runs import Run
from woodshed.core.settings import DiagnoseSettings
from woodshed.core.text import count, one_line
from woodshed.integrations import plugins
from woodshed.loop.diagnose.checkout import CheckoutTest
from woodshed.loop.diagnose.history import StoredHistory
from woodshed.store import findings, journal, runs, scans
from woodshed.store.database import Store, Transaction
from woodshed.store.findings import Stored
from woodshed.store.scans import Scan
from woodshed.store.sweep import sweep

_DIAGNOSIS = "diagnosis"
_PIECE_EVENTS = 20_000
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_CRASH = ("the detector crashed",)
"""Stored in place of a scan's occurrences, so that every later diagnosis reports it too."""


def diagnose(
    store: Store,
    detectors: Sequence[Detector],
    settings: DiagnoseSettings,
    user: str,
    window: tuple[Scope, int] | None = None,
    afresh: bool = True,
    checkout: CheckoutTest | None = None,
) -> None:
    """With a `window`, the findings of its scope come from the last so many runs alone, and
    earlier findings stay.

    Unless `afresh`, findings stand while their runs, detectors and settings are the same.
    """
    with store.read() as db:
        tuning = [
            (each.name, each.version, repr(getattr(each, "pattern", ""))) for each in detectors
        ]
        files = checkout and checkout.state
        inputs = fingerprint(
            plugins.versions("detectors"), tuning, settings, window, runs.state(db), files
        )
        drawn = journal.latest(db, _DIAGNOSIS)
    unchanged = drawn is not None and drawn.details["inputs"] == inputs
    if unchanged and not afresh:
        return
    scan_changed_runs(store, detectors)
    scope, last = window or (None, None)
    with store.read() as db:
        history = StoredHistory(db, newest(runs.field(db, scope), last), settings.min_runs)
        found, failed = _conclude(db, detectors, history)
    found = list(map(checkout.checked, found)) if checkout else found
    with store.write() as db:
        _save(db, found, scope, user, failed, keep=window is not None)
        if not unchanged or failed != failed_detectors(db):
            ids = [each.id for each in found] if window else None
            journal.add(
                db, user, "findings.drawn", _DIAGNOSIS, inputs=inputs, failed=failed, ids=ids
            )


def latest_findings(db: Transaction, scope: Scope) -> list[Finding]:
    """The open ones, ranked. After a diagnosis of the last few runs, those that it saw."""
    drawn = journal.latest(db, _DIAGNOSIS)
    ids = drawn.details.get("ids") if drawn else None
    found = (each for each in findings.current(db, scope) if each.status is FindingStatus.OPEN)
    return [each for each in found if ids is None or each.id in ids]


def failed_detectors(db: Transaction) -> dict[str, str]:
    """Those that crashed in the latest diagnosis, each with what went wrong."""
    drawn = journal.latest(db, _DIAGNOSIS)
    return dict(drawn.details.get("failed", {})) if drawn else {}


def _conclude(
    db: Transaction, detectors: Sequence[Detector], history: StoredHistory
) -> tuple[list[Finding], dict[str, str]]:
    found: list[Finding] = []
    failed = {}
    for detector in detectors:
        seen = occurrences_by(db, detector.name, history)
        if crashes := [each for each in seen if each.cause == _CRASH]:
            where = count(len({each.run for each in crashes}), "run")
            failed[detector.name] = f"failed on {where}: {crashes[-1].result}"
            seen = [each for each in seen if each.cause != _CRASH]
        try:
            found += list(detector.conclude(seen, history))
        except Exception as error:  # One detector must not cost the others their findings.
            failed[detector.name] = f"failed: {_error_text(error)}"
    return found, failed


def _error_text(error: Exception) -> str:
    return one_line(redact(f"{type(error).__name__}: {error}"), 200)


def scan_new_run(
    detectors: Sequence[Detector], run: Run, events: Sequence[Event]
) -> list[scans.Row]:
    """For whoever has a new run's events at hand, to save reading them back."""
    return list(map(scans.row_of, _scan(run, 1, iter(events), detectors)))


def scan_changed_runs(store: Store, detectors: Sequence[Detector]) -> None:
    with store.read() as db:
        revisions = runs.revisions(db)
        seen = [scans.revisions(db, each.name, str(each.version)) for each in detectors]
    due = {
        run_id: [
            each for each, known in zip(detectors, seen, strict=True) if known.get(run_id) != at
        ]
        for run_id, at in revisions.items()
    }

    def scan(run: Run, revision: int, stream: Iterable[Event]) -> list[scans.Row]:
        return list(map(scans.row_of, _scan(run, revision, iter(stream), due[run.id])))

    for done in sweep(store, [run_id for run_id in due if due[run_id]], scan):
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
                    cause=_CRASH,
                    run=run.id,
                    event="",
                    at=None,
                    action="",
                    result=_error_text(error),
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


def occurrences_of(db: Transaction, finding: Finding, history: StoredHistory) -> list[Occurrence]:
    """All that it stands for, oldest first."""
    seen = occurrences_by(db, finding.detector, history)
    return [
        each for each in seen if each.cause in finding.causes and each.project in finding.projects
    ]


def occurrences_by(db: Transaction, detector: str, history: StoredHistory) -> list[Occurrence]:
    """All that a detector has seen in the history, oldest first."""
    placed = [
        replace(each, root=run.root, project=run.project, source=run.source)
        for each in scans.occurrences(db, detector)
        if (run := history.by_id.get(each.run))
    ]
    return sorted(placed, key=lambda each: each.at or _LONG_AGO)


def _save(
    db: Transaction,
    found: Sequence[Finding],
    scope: Scope,
    user: str,
    failed: Iterable[str],
    keep: bool,
) -> None:
    known = findings.everything(db)
    # A detector that crashed and found nothing has not shown that its earlier findings are gone.
    untouched = {jams.DETECTOR, *failed} - {each.detector for each in found}
    after = {
        key: replace(stored, current=False)
        for key, stored in known.items()
        if in_scope(stored.finding.projects, scope) and stored.finding.detector not in untouched
        if not keep
    }
    closed = [each for each in known.values() if each.closed_at]
    for finding in found:
        # A finding changes its id when its runs move to another project.
        earlier = known.get(finding.id) or next(
            (each for each in closed if each.finding.is_about_the_same(finding)), None
        )
        after[finding.id] = _with_status(finding, earlier)
    changed = [stored for key, stored in after.items() if stored != known.get(key)]
    if changed:
        findings.put(db, changed)
        journal.add(db, user, "findings.updated", "", ids=[each.finding.id for each in changed])
    for new in (each.finding for each in changed if each.finding.id not in known):
        journal.add(db, user, f"finding.new.{new.detector}", new.id, projects=new.projects)


def _with_status(finding: Finding, earlier: Stored | None) -> Stored:
    if earlier is None or earlier.closed_at is None:
        return Stored(finding=finding)
    status = earlier.finding.status
    if status is FindingStatus.RESOLVED and (finding.last_seen or _LONG_AGO) > earlier.closed_at:
        return Stored(finding=finding)
    return Stored(finding=replace(finding, status=status), closed_at=earlier.closed_at)

"""Draws the findings again, for the projects whose runs have changed.

A project's findings are a pure function of its runs, the detectors and its checkout. So while those
are the same its findings stand, and a day's work costs nothing in the projects that it left alone.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec.structs import replace

from woodshed.core.detectors import Detector
from woodshed.core.findings import JAM_DETECTOR, Finding, FindingStatus, Occurrence
from woodshed.core.projects import Scope, in_scope
from woodshed.core.records import fingerprint
from woodshed.core.redaction import redact
from woodshed.core.reports import Totals, newest, totals_of
from woodshed.core.settings import DiagnoseSettings
from woodshed.core.text import count
from woodshed.integrations import plugins
from woodshed.loop.diagnose.checkout import CheckoutTest
from woodshed.loop.diagnose.history import StoredHistory
from woodshed.loop.diagnose.scanning import CRASH, error_text, scan_changed_runs
from woodshed.store import diagnoses, findings, journal, runs, scans
from woodshed.store.database import Store, Transaction
from woodshed.store.diagnoses import Diagnosis
from woodshed.store.findings import Stored

_DIAGNOSIS = "diagnosis"
_SPANNING = "detector:"
_MAX_NAMED_PROJECTS = 50
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class _Part:
    """What is concluded at one go: a project, or a detector whose findings may span projects."""

    name: str
    scope: Scope
    detectors: Sequence[Detector]
    inputs: Diagnosis


@dataclass(frozen=True)
class _Drawn:
    found: list[Finding]
    failed: dict[str, str]
    totals: Totals


def diagnose(
    store: Store,
    detectors: Sequence[Detector],
    settings: DiagnoseSettings,
    user: str,
    window: tuple[Scope, int] | None = None,
    afresh: bool = True,
    checkout: CheckoutTest | None = None,
    shown: Scope = None,
) -> None:
    """With a `window`, the findings of its scope come from the last so many runs alone, and
    earlier findings stay.

    Unless `afresh`, a part stands while what it was drawn from is the same. The settings are one
    repository's, so a change in them does not reach projects that are not to be `shown`.
    """
    if window:
        _diagnose_window(store, detectors, settings, user, window, checkout)
        return
    with store.read() as db:
        parts = _parts(runs.states(db), detectors, settings, checkout)
        before, latest = diagnoses.everything(db), journal.latest(db, _DIAGNOSIS)
    due = [each for each in parts if afresh or _is_stale(each, before.get(each.name), shown)]
    gone = sorted(before.keys() - {each.name for each in parts})
    if not due and not gone and latest and latest.details.get("ids") is None:
        return
    touched = _joined([each.scope for each in due])
    # Runs that have moved leave findings behind, under the name of another project.
    moved = gone or any(each.name not in before for each in due)
    scan_changed_runs(store, detectors, touched)
    with store.read() as db:
        drawn = {
            part.name: _draw(db, part.scope, None, part.detectors, settings, checkout)
            for part in due
        }
    after = {
        part.name: replace(part.inputs, failed=each.failed, totals=each.totals)
        for part, each in zip(due, drawn.values(), strict=True)
    }
    found = [finding for each in drawn.values() for finding in each.found]
    with store.write() as db:
        _save(db, found, None if moved else touched, user, _replaced(drawn, gone, parts))
        diagnoses.remove(db, gone)
        diagnoses.put(db, after)
        same = all(before.get(name) == each for name, each in after.items())
        if gone or not same or not latest or latest.details.get("ids") is not None:
            failed = {
                k: v for each in diagnoses.everything(db).values() for k, v in each.failed.items()
            }
            journal.add(db, user, "findings.drawn", _DIAGNOSIS, failed=failed, ids=None)


def _diagnose_window(
    store: Store,
    detectors: Sequence[Detector],
    settings: DiagnoseSettings,
    user: str,
    window: tuple[Scope, int],
    checkout: CheckoutTest | None,
) -> None:
    scope, last = window
    scan_changed_runs(store, detectors, scope)
    with store.read() as db:
        drawn = _draw(db, scope, last, detectors, settings, checkout)
    with store.write() as db:
        _save(db, drawn.found, scope, user, lambda _finding: False)
        parts = diagnoses.everything(db)
        diagnoses.remove(db, [e for e in parts if e.startswith(_SPANNING) or in_scope([e], scope)])
        ids = [each.id for each in drawn.found]
        journal.add(db, user, "findings.drawn", _DIAGNOSIS, failed=drawn.failed, ids=ids)


def _parts(
    states: Mapping[str, str],
    detectors: Sequence[Detector],
    settings: DiagnoseSettings,
    checkout: CheckoutTest | None,
) -> list[_Part]:
    versions = plugins.versions("detectors")

    def rules(used: Sequence[Detector]) -> str:
        tuning = [(each.name, each.version, repr(getattr(each, "pattern", ""))) for each in used]
        return fingerprint(versions, tuning, settings)

    def part(name: str, scope: Scope, used: Sequence[Detector], rules: str) -> _Part:
        covered = list(states) if scope is None else scope
        files = checkout.state if checkout and checkout.is_of(covered) else None
        state = fingerprint([(each, states.get(each)) for each in covered])
        return _Part(name, scope, used, Diagnosis(runs=state, rules=rules, checkout=files))

    local = [each for each in detectors if getattr(each, "per_project", False)]
    usual = rules(local)
    return [part(project, (project,), local, usual) for project in states] + [
        part(_SPANNING + each.name, getattr(each, "scope", None), [each], rules([each]))
        for each in detectors
        if each not in local
    ]


def _is_stale(part: _Part, before: Diagnosis | None, shown: Scope) -> bool:
    now = part.inputs
    if before is None or before.runs != now.runs or now.checkout not in (None, before.checkout):
        return True
    if part.scope is not None and not in_scope(part.scope, shown):
        return False
    return before.rules != now.rules


def _joined(scopes: Sequence[Scope]) -> Scope:
    projects = {project for scope in scopes for project in scope or ()}
    return None if None in scopes or len(projects) > _MAX_NAMED_PROJECTS else tuple(projects)


def _replaced(
    drawn: Mapping[str, _Drawn], gone: Sequence[str], parts: Sequence[_Part]
) -> Callable[[Finding], bool]:
    """Tells whether a finding, had it still stood, would have been drawn again."""
    names = {each.name for each in parts}
    # A detector that crashed and found nothing has not shown that its earlier findings are gone.
    silent = {
        name: each.failed.keys() - {finding.detector for finding in each.found}
        for name, each in drawn.items()
    }

    def replaced(finding: Finding) -> bool:
        own = _SPANNING + finding.detector
        owners = [own] if own in names or own in gone else finding.projects
        return finding.detector != JAM_DETECTOR and any(
            finding.detector not in silent[each] if each in drawn else each not in names
            for each in owners
        )

    return replaced


def totals(db: Transaction, scope: Scope) -> dict[str, Totals]:
    """Of each project, as the latest diagnosis of all its runs left them."""
    return {
        part: each.totals
        for part, each in diagnoses.everything(db).items()
        if each.totals and not part.startswith(_SPANNING) and in_scope([part], scope)
    }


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


def _draw(
    db: Transaction,
    scope: Scope,
    last: int | None,
    detectors: Sequence[Detector],
    settings: DiagnoseSettings,
    checkout: CheckoutTest | None,
) -> _Drawn:
    history = StoredHistory(db, newest(runs.field(db, scope), last), settings.min_runs)
    found: list[Finding] = []
    failed = {}
    for detector in detectors:
        seen = occurrences_by(db, detector.name, history, scope)
        if crashes := [each for each in seen if each.cause == CRASH]:
            where = count(len({each.run for each in crashes}), "run")
            failed[detector.name] = f"failed on {where}: {crashes[-1].result}"
            seen = [each for each in seen if each.cause != CRASH]
        try:
            found += list(detector.conclude(seen, history))
        except Exception as error:  # One detector must not cost the others their findings.
            failed[detector.name] = f"failed: {error_text(error)}"
    checked = map(checkout.checked, found) if checkout else found
    return _Drawn(list(map(_without_secrets, checked)), failed, totals_of(history.runs))


def _without_secrets(finding: Finding) -> Finding:
    """The runs are redacted already, but a finding may also quote the checkout."""
    if finding.fix and redact(finding.fix.text) != finding.fix.text:
        finding = replace(finding, fix=None, no_fix="Its text holds what looks like a secret.")
    return replace(
        finding,
        title=redact(finding.title),
        recommendation=finding.recommendation and redact(finding.recommendation),
        no_fix=finding.no_fix and redact(finding.no_fix),
    )


def occurrences_by(
    db: Transaction, detector: str, history: StoredHistory, scope: Scope = None
) -> list[Occurrence]:
    """All that a detector has seen in the history, oldest first."""
    placed = [
        replace(each, root=run.root, project=run.project, source=run.source)
        for each in scans.occurrences(db, detector, scope)
        if (run := history.by_id.get(each.run))
    ]
    return sorted(placed, key=lambda each: each.at or _LONG_AGO)


def _save(
    db: Transaction,
    found: Sequence[Finding],
    scope: Scope,
    user: str,
    replaced: Callable[[Finding], bool],
) -> None:
    known = findings.everything(db, scope)
    after = {
        key: replace(stored, current=False)
        for key, stored in known.items()
        if stored.current and replaced(stored.finding)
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

"""Finds calls that fail for the same cause in several runs, and a cure that holds for them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from woodshed.core.causes.catalogue import Catalogue, Cause, built_in
from woodshed.core.detectors import History
from woodshed.core.events import Event
from woodshed.core.findings import Finding, FindingKind, Fix, Occurrence, RecoveryKind, Severity
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run
from woodshed.core.signatures import ErrorType, tells_of_error
from woodshed.core.text import code
from woodshed.loop.diagnose.attempts import attempts_of
from woodshed.loop.diagnose.backtest import back_test, is_over
from woodshed.loop.diagnose.costs import Meter
from woodshed.loop.diagnose.evidence import count_runs, finding_of, grouped, in_order
from woodshed.loop.diagnose.failures.explanations import Explanation, explain
from woodshed.loop.diagnose.failures.fixes import fixes_of
from woodshed.loop.diagnose.failures.sightings import DRIFT, UNTOUCHED, Sightings
from woodshed.loop.diagnose.failures.votes import Agreement, agreed_recoveries

_E = ErrorType
_CURES_TRIED = 3
_PATHS_IN_A_FAMILY = 3

Group = list[Occurrence]

_VERSION = 3


class Cure(NamedTuple):
    fix: Fix | None
    agreement: Agreement | None = None
    no_fix: str | None = None


class FailureDetector:
    name = "failure"
    per_project = True

    def __init__(self, causes: Sequence[Cause] = ()) -> None:
        """`causes` are the repository's own, which are tried before the built-in ones."""
        self._own = Catalogue([*causes, *built_in().causes]) if causes else None
        self.version: int | str = f"{_VERSION}-{fingerprint(causes)}" if causes else _VERSION

    def scan(self, run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
        attempts = attempts_of(events)
        if self._own:
            attempts = [replace(each, catalogue=self._own) for each in attempts]
        return iter(Sightings(run, attempts, Meter(events)))

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        for project, seen in grouped(occurrences, lambda each: each.project).items():
            groups = [
                (fingerprint(self.name, project, cause), group)
                for cause, group in grouped(seen, Family(seen)).items()
                if count_runs(group) >= history.min_runs
            ]
            by_cure: dict[object, tuple[str, Group, Explanation, Cure]] = {}
            for key, group in sorted(groups, key=lambda each: -count_runs(each[1])):
                told = explain(group, self._own or built_in())
                group = told.only or group
                # A line that is quoted anew looks like a retry, so a known cure comes first.
                if not told.fix and _is_flaky(group):
                    continue
                cure = _cure(group, told, history)
                if not cure.fix and not _stands_without_fix(group, history):
                    continue
                # Errors that one step cures have one cause.
                step = cure.fix and cure.fix.kind is RecoveryKind.PREREQUISITE and cure.fix.use
                first = by_cure.setdefault(step or key, (key, [], told, cure))
                first[1].extend(group)
            for key, group, told, cure in by_cure.values():
                yield self._finding(key, in_order(group), told, cure, history)

    def _finding(
        self, key: str, group: Group, told: Explanation, cure: Cure, history: History
    ) -> Finding:
        pairs = cure.agreement.pairs if cure.agreement else []
        finding = finding_of(
            group,
            history,
            {each.event: recovery for each, recovery in pairs},
            id=key,
            kind=FindingKind.FAILURE,
            detector=self.name,
            title=told.title,
            fix=cure.fix,
            no_fix=cure.no_fix,
            recommendation=None if cure.fix and not told.complete else told.advice,
            details=dict(told.details),
        )
        if told.minor or (told.minor_without_fix and not finding.fix):
            return structs.replace(finding, severity=Severity.LOW)
        return finding


class Family:
    """The key under which an occurrence is counted, where several causes are one."""

    def __init__(self, occurrences: Sequence[Occurrence]) -> None:
        causes = {each.cause for each in occurrences}
        self._drifts = DRIFT in causes
        outside = (each for each in causes if each[0] == _E.MISSING_PATH and each[1][:2] == "~/")
        folders = [_outer_folder(each[1]) for each in outside]
        self._crowded = {each for each in folders if folders.count(each) >= _PATHS_IN_A_FAMILY}

    def __call__(self, occurrence: Occurrence) -> tuple[str, ...]:
        cause = occurrence.cause
        moved = any(each.kind is RecoveryKind.FOLDER for each in occurrence.recoveries)
        if cause[0] == _E.WRONG_FOLDER and self._drifts and (moved or not occurrence.recoveries):
            return DRIFT
        if cause[0] == _E.MISSING_PATH and _outer_folder(cause[1]) in self._crowded:
            return cause[0], _outer_folder(cause[1])
        return cause


def _outer_folder(path: str) -> str:
    """Such as a client's folder of skills."""
    return "/".join(path.split("/")[:3]) if path.startswith("~/.") else path


def _is_flaky(group: Group) -> bool:
    return count_runs(each for each in group if "retried" in each.details) * 2 >= count_runs(group)


def _cure(group: Group, told: Explanation, history: History) -> Cure:
    """The first fix that passes its back-test, or why there is none."""
    agreements = [] if told.complete else agreed_recoveries(group)[:_CURES_TRIED]
    candidates: list[tuple[Fix, Agreement | None]] = [
        (fix, each) for each in agreements for fix in fixes_of(group, each)
    ]
    candidates += [(told.fix, None)] if told.fix else []
    reason = None
    for fix, agreement in candidates:
        test = back_test(fix, group, history)
        if test.holds:
            return Cure(structs.replace(fix, backtest=test), agreement)
        reason = reason or test.summary
    return Cure(None, no_fix=reason or _why_no_fix(group, told))


def _why_no_fix(group: Group, told: Explanation) -> str:
    if group[0].cause[0] == _E.REFUSED:
        return "A way round a rule or a hook is never taught."
    tried = ((each.action, each.details.get("bypass", "")) for each in group)
    if bypass := next((new for old, new in tried if new.split()[:2] == old.split()[:2]), None):
        return f"Only {code(bypass, 60)} got past it, and that is too blunt to teach."
    if told.complete and told.advice:
        return "The cure is not the agent's to make."
    if told.complete:
        return "There is nothing to tell the agent that the error does not."
    if any(each.recoveries for each in group):
        return "The runs do not agree on what works instead."
    return "No cure could be read from the runs."


def _stands_without_fix(group: Group, history: History) -> bool:
    cause, runs = group[0].cause, count_runs(group)
    if cause[1:2] == (UNTOUCHED,):
        days = {each.at.date() for each in group if each.at}
        return runs > history.min_runs and len(days) > 1
    if cause[0] in (_E.FAILED_CHECK, _E.CODE_ERROR, _E.SILENT):
        return False
    if cause[0] == _E.MISSING_PATH:
        return runs > history.min_runs and any(
            each.recoveries or "tool" in each.details for each in group
        )
    if cause[0] == _E.OTHER and not tells_of_error(group[-1].result):
        return runs > history.min_runs
    # A known cause that comes and goes, such as a stopped service, is not over for one good run.
    comes_and_goes = "known" in group[-1].details and runs > history.min_runs
    return comes_and_goes or not is_over(group, history)

"""When each finding happened: for its rate over time, and for its figures within a period."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from woodshed.core import trends
from woodshed.core.findings import Finding, Occurrence, weigh
from woodshed.core.runs import Run
from woodshed.core.trends import Days, Sums
from woodshed.loop.diagnose.worth import typical_cost
from woodshed.store import browsing, scans
from woodshed.store.database import Transaction


@dataclass(frozen=True)
class Recurrence:
    days: Days
    """The runs that its detector has scanned, and those of them that it struck."""
    counted: Sequence[tuple[date | None, Occurrence]]
    """What the finding's own figures rest on, each with the day of its run."""

    def since(self, finding: Finding, first: date, of_runs: int) -> Finding | None:
        """With the figures of the runs from that day on. None if it struck none of them."""
        seen = [each for day, each in self.counted if day and day >= first]
        if not seen:
            return None
        if len(seen) == len(self.counted):
            return replace(finding, of_runs=of_runs)
        whole = weigh([each for _, each in self.counted])
        return replace(
            finding,
            runs=len({each.root for each in seen}),
            of_runs=of_runs,
            occurrences=len(seen),
            first_seen=min((each.at for each in seen if each.at), default=None),
            cost=typical_cost(seen),
            weight=finding.weight * (weigh(seen) / whole if whole else 1),
        )


def recurrences(
    db: Transaction, found: Iterable[Finding], field: Sequence[Run]
) -> dict[str, Recurrence]:
    """By finding. One is left out unless the scans give the very counts that it states."""
    runs, days = {run.id: run for run in field}, trends.first_days(field)
    by_detector = defaultdict(list)
    for finding in found:
        by_detector[finding.detector].append(finding)
    results = {}
    for detector, its_findings in by_detector.items():
        by_cause = _by_cause(scans.occurrences(db, detector), runs)
        scanned = defaultdict(set)
        for run in filter(None, map(runs.get, browsing.scanned_runs(db, detector))):
            scanned[run.project].add(run.root)
        for finding in its_findings:
            keys = ((project, cause) for project in finding.projects for cause in finding.causes)
            seen = [each for key in keys for each in by_cause.get(key, ())]
            roots = {root for project in finding.projects for root in scanned[project]}
            if recurrence := _recurrence(finding, seen, roots, days):
                results[finding.id] = recurrence
    return results


def _by_cause(
    occurrences: Iterable[Occurrence], runs: Mapping[str, Run]
) -> dict[tuple[str, tuple[str, ...]], list[Occurrence]]:
    """Without their text, since they are kept in memory."""
    found = defaultdict(list)
    for each in occurrences:
        if run := runs.get(each.run):
            bare = replace(each, root=run.root, action="", result="", recoveries=(), details={})
            found[run.project, each.cause].append(bare)
    return found


def _recurrence(
    finding: Finding, seen: Sequence[Occurrence], roots: set[str], days: Mapping[str, date | None]
) -> Recurrence | None:
    last = finding.last_seen
    counted = [each for each in seen if not (each.at and last and each.at > last)]
    if (len(counted), len({each.root for each in counted})) != (finding.occurrences, finding.runs):
        return None
    struck = Counter(days[root] for root in {each.root for each in seen})
    scanned = Counter(days[root] for root in roots)
    return Recurrence(
        days={day: Sums(runs=runs, struck=struck[day]) for day, runs in scanned.items()},
        counted=[(days[each.root], each) for each in counted],
    )

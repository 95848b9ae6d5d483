"""What a finding is worth: its avoidable cost across runs, and whether it still happens."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.detectors import History
from woodshed.core.findings import Cost, Finding, Occurrence, Severity, total_cost
from woodshed.core.text import count

_OUTLIER_FACTOR = 10
_NEVER_AN_OUTLIER = 25
_CHANCE_OF_QUIET = 0.02
_MIN_QUIET_RUNS = 5
_WEIGHT_WHEN_OVER = 0.25
_WIDE_SHARE = 0.1
"""Of the runs. What strikes so many is reported, however little it has cost so far."""
_LEAST_WEIGHT = 12
_LEAST_WEIGHT_WITHOUT_FIX = 40


def typical_cost(occurrences: Sequence[Occurrence]) -> Cost:
    """The total, in which a run that cost over ten times the usual counts as a usual one."""
    by_run: dict[str, list[Cost]] = defaultdict(list)
    for each in occurrences:
        by_run[each.root].append(each.cost)
    costs = sorted(map(total_cost, by_run.values()), key=lambda each: each.weight)
    if not costs:
        return Cost()
    usual = costs[(len(costs) - 1) // 2]
    limit = max(_OUTLIER_FACTOR * usual.weight, _NEVER_AN_OUTLIER)
    return total_cost(each if each.weight <= limit else usual for each in costs)


def with_worth(finding: Finding, history: History) -> Finding:
    """Keeps what is over, or too small to act on, off the first page."""
    if not finding.is_problem:
        return finding
    if quiet := _quiet_runs(finding, history):
        told = ("Over", f"Not seen in the {count(quiet, 'run')} since.")
        summary = [*finding.details.get("summary", ()), told]
        return replace(
            finding,
            weight=round(finding.weight * _WEIGHT_WHEN_OVER, 2),
            severity=Severity.LOW,
            details=finding.details | {"summary": summary},
        )
    least = _LEAST_WEIGHT if finding.fix else _LEAST_WEIGHT_WITHOUT_FIX
    small = finding.weight < least or (finding.runs < 3 and not finding.cost.interventions)
    narrow = finding.runs < _WIDE_SHARE * finding.of_runs * (1 if finding.fix else 2)
    if small and narrow and finding.severity is Severity.MEDIUM:
        return replace(finding, severity=Severity.LOW)
    return finding


def _quiet_runs(finding: Finding, history: History) -> int:
    """The runs since it was last seen, if at its earlier rate they can hardly all be free of it."""
    if not finding.first_seen or not finding.last_seen:
        return 0
    quiet = history.count_runs(finding.projects, finding.last_seen)
    meanwhile = history.count_runs(finding.projects, finding.first_seen) - quiet
    # The first sighting only opens the period, so it does not count towards the rate.
    rate = (finding.runs - 1) / max(meanwhile + 1, finding.runs)
    return quiet if quiet >= _MIN_QUIET_RUNS and (1 - rate) ** quiet < _CHANCE_OF_QUIET else 0

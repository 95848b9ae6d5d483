"""What a finding is worth: its avoidable cost across runs, and whether it still happens."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from woodshed.core.detectors import History
from woodshed.core.findings import Cost, Finding, Occurrence, RecoveryKind, Severity, total_cost
from woodshed.core.text import count

_OUTLIER_FACTOR = 10
_NEVER_AN_OUTLIER = 25
_CHANCE_OF_QUIET = 0.02
_MIN_QUIET_RUNS = 5
_WEIGHT_WHEN_OVER = 0.25
_RUNS_OF_A_HABIT = 4
_SHARE_FOR_A_SWAP = 0.1


class _Bar(NamedTuple):
    """A finding is reported if it weighs so much, or strikes such a share of the runs."""

    weight: float
    share: float


_WITH_FIX, _WITH_ADVICE, _WITH_NEITHER = _Bar(20, 0.2), _Bar(40, 0.25), _Bar(150, 0.6)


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
    if finding.severity is Severity.MEDIUM and _is_small(finding):
        return replace(finding, severity=Severity.LOW)
    return finding


def _is_small(finding: Finding) -> bool:
    fix = finding.fix
    # One command for another takes a short line, so it need not have cost much.
    is_swap = fix and fix.kind is RecoveryKind.VARIANT and fix.exact
    if is_swap and finding.runs >= min(_RUNS_OF_A_HABIT, _SHARE_FOR_A_SWAP * finding.of_runs):
        return False
    bar = _WITH_FIX if fix else _WITH_ADVICE if finding.recommendation else _WITH_NEITHER
    rare = finding.runs < 3 and not finding.cost.interventions
    few = min(_RUNS_OF_A_HABIT, finding.of_runs / 2)
    wide = finding.runs >= max(bar.share * finding.of_runs, few)
    return (finding.weight < bar.weight or rare) and not wide


def _quiet_runs(finding: Finding, history: History) -> int:
    """The runs since it was last seen, if at its earlier rate they can hardly all be free of it."""
    if not finding.first_seen or not finding.last_seen:
        return 0
    quiet = history.count_runs(finding.projects, finding.last_seen)
    meanwhile = history.count_runs(finding.projects, finding.first_seen) - quiet
    # The first sighting only opens the period, so it does not count towards the rate.
    rate = (finding.runs - 1) / max(meanwhile + 1, finding.runs)
    return quiet if quiet >= _MIN_QUIET_RUNS and (1 - rate) ** quiet < _CHANCE_OF_QUIET else 0

"""Gives every finding its severity, impact, confidence, recommendation and threads."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from woodshed.core import wording
from woodshed.core.findings import GENERAL_ADVICE, Finding, Occurrence, Severity, ThreadLink
from woodshed.core.runs import Run
from woodshed.core.text import count

_MAX_THREADS = 8
_HEAVY_WEIGHT = 40
_WIDE_SHARE = 0.2


def confidence(runs: int, certainty: float = 1) -> float:
    """Each run that agrees halves the doubt. `certainty` is how directly the sign shows it."""
    return round(min(certainty * (1 - 0.5**runs), 0.99), 2)


def assessed(
    finding: Finding, occurrences: Sequence[Occurrence], runs: Mapping[str, Run]
) -> Finding:
    """Fills in what the detector left unsaid. `occurrences` are oldest first."""
    roots = dict.fromkeys(each.root for each in occurrences)
    found = [runs[root] for root in roots if root in runs]
    people = len({run.user for run in found if run.user})
    reach = f"{finding.runs} of {count(finding.of_runs, 'run')}"
    reach += f" by {people} people" if people > 1 else ""
    spent = f"{wording.cost(finding.cost)} in " if finding.cost.weight else ""
    heavy = finding.weight >= _HEAVY_WEIGHT and finding.runs >= _WIDE_SHARE * finding.of_runs
    usual = finding.severity is Severity.MEDIUM and finding.confidence is None
    raised = heavy and finding.is_problem and usual
    return replace(
        finding,
        severity=Severity.HIGH if raised else finding.severity,
        impact=finding.impact or f"{spent}{reach}",
        confidence=finding.confidence or confidence(finding.runs),
        recommendation=finding.recommendation or _recommendation(finding),
        threads=tuple(map(_link, [*found[:1], *found[:0:-1][: _MAX_THREADS - 1]])),
    )


def _recommendation(finding: Finding) -> str:
    if finding.fix:
        return f"Tell the agent: {finding.fix.text}"
    if finding.is_problem:
        return GENERAL_ADVICE
    return f"See what can be made of it with `woodshed propose {finding.id[:8]}`."


def _link(run: Run) -> ThreadLink:
    return ThreadLink(
        run=run.id,
        source=run.source,
        native_id=run.native_id,
        url=run.url,
        user=run.user,
        at=run.started_at,
    )

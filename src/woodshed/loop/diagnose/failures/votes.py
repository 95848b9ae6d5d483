"""Lets the runs vote on which recovery is the fix."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from woodshed.core.findings import Occurrence, Recovery

_EVERYDAY = {"git", "gh", "mkdir"}
"""What agents run next whatever has happened."""


@dataclass(frozen=True)
class Agreement:
    pairs: list[tuple[Occurrence, Recovery]]
    """Newest first."""

    @property
    def recovery(self) -> Recovery:
        return self.pairs[0][1]

    @property
    def runs(self) -> int:
        return len({occurrence.root for occurrence, _ in self.pairs})

    @property
    def affinity(self) -> float:
        return mean(recovery.affinity for _, recovery in self.pairs)


def agreed_recovery(occurrences: Sequence[Occurrence]) -> Agreement | None:
    ballots: dict[object, list[tuple[Occurrence, Recovery]]] = defaultdict(list)
    for occurrence in reversed(occurrences):
        for recovery in occurrence.recoveries:
            ballots[recovery.kind, recovery.key].append((occurrence, recovery))
    voters = len(
        {each.root for each in occurrences if any(r.affinity >= 0.3 for r in each.recoveries)}
    )
    credible = [each for each in map(Agreement, ballots.values()) if _credible(each, voters)]
    return max(credible, key=lambda each: each.runs * each.affinity, default=None)


def _credible(agreement: Agreement, voters: int) -> bool:
    """The less a recovery looks like the call that failed, the more runs must agree on it."""
    if agreement.runs * 2 < voters:
        return False
    if agreement.affinity >= 0.9:
        return True
    if agreement.affinity >= 0.3 and agreement.runs >= 2:
        return (
            agreement.affinity > 0.3
            or agreement.recovery.key[0] not in _EVERYDAY
            or agreement.runs >= 3
        )
    return agreement.runs >= 3 and agreement.recovery.key[0] not in _EVERYDAY

"""Lets the runs vote on which recoveries may be the cure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from woodshed.core.findings import Occurrence, Recovery, RecoveryKind
from woodshed.core.signatures import ErrorType
from woodshed.loop.diagnose.failures.causes import ORDINARY
from woodshed.loop.diagnose.failures.variants import CERTAIN


@dataclass(frozen=True)
class Agreement:
    pairs: list[tuple[Occurrence, Recovery]]
    """Newest first."""

    @property
    def recovery(self) -> Recovery:
        """The newest or, of steps that prepare, the one with the fewest arguments."""
        newest = self.pairs[0][1]
        if newest.kind is RecoveryKind.PREREQUISITE:
            return min((each for _, each in self.pairs), key=lambda each: len(each.text))
        return newest

    @property
    def runs(self) -> int:
        return len({occurrence.root for occurrence, _ in self.pairs})

    @property
    def affinity(self) -> float:
        return max(recovery.affinity for _, recovery in self.pairs)


def agreed_recoveries(occurrences: Sequence[Occurrence]) -> list[Agreement]:
    """The best supported first. It takes two runs, unless one plainly answers the cause."""
    ballots: dict[object, list[tuple[Occurrence, Recovery]]] = defaultdict(list)
    for occurrence in reversed(occurrences):
        for recovery in occurrence.recoveries:
            ballots[recovery.kind, recovery.key].append((occurrence, recovery))
    voters = len({each.root for each in occurrences if each.recoveries})
    known = occurrences[0].cause[0] not in (*ORDINARY, ErrorType.OTHER)
    credible = [
        each
        for each in map(Agreement, ballots.values())
        if each.runs * 4 >= voters and (each.runs > 1 or (known and each.affinity == CERTAIN))
    ]
    return sorted(credible, key=lambda each: -each.runs * each.affinity)

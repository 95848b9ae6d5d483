"""An exact group-sequential boundary for wins against losses.

If a change does nothing, each pair whose two runs disagree is a fair coin, however easy or hard
its task. So the chance of every lead can be counted exactly. After each pair the boundary is
lowered as far as the error spent so far allows, which keeps the total within `alpha` wherever
the trial stops.
"""

from math import sqrt

_SPENDING_POWER = 2.4
"""Error is spent as this power of the budget used: little early, where evidence is thin."""


class Boundary:
    def __init__(self, alpha: float, max_pairs: int) -> None:
        self._alpha = alpha
        self._max_pairs = max_pairs
        self._pairs = self._tosses = 0
        self._spent = 0.0
        self._chances = [1.0]
        """By number of wins, the chance of being there without ever having crossed."""

    def advance(self, *, tied: bool) -> None:
        """Takes one more pair. It is not told who won, so it cannot bend to the result."""
        self._pairs += 1
        chances = self._chances
        if not tied:
            self._tosses += 1
            chances = [(a + b) / 2 for a, b in zip([0.0, *chances], [*chances, 0.0], strict=True)]
        allowed = self._alpha * (self._pairs / self._max_pairs) ** _SPENDING_POWER
        while self._spent + chances[-1] <= allowed:
            self._spent += chances.pop()
        self._chances = chances

    @property
    def wins_needed(self) -> int:
        return len(self._chances)

    @property
    def z(self) -> float:
        """The boundary in standard errors, halfway between the last lead short of it and it."""
        return (2 * self.wins_needed - 1 - self._tosses) / sqrt(self._tosses or 0.25)

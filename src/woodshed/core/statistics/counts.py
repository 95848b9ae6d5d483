"""Pairs counted up, and the size of the effect that they show."""

from collections import Counter
from dataclasses import dataclass, field
from math import sqrt


@dataclass
class Counts:
    pairs: int = 0
    baseline: int = 0
    candidate: int = 0
    wins: int = 0
    losses: int = 0
    leads: Counter[object] = field(default_factory=Counter)
    """Wins less losses, by task."""

    def add(self, task: object, baseline: bool, candidate: bool) -> None:
        self.pairs += 1
        self.baseline += baseline
        self.candidate += candidate
        self.wins += candidate > baseline
        self.losses += candidate < baseline
        self.leads[task] += candidate - baseline

    @property
    def effect(self) -> float:
        return (self.wins - self.losses) / (self.pairs or 1)

    @property
    def z(self) -> float:
        return (self.wins - self.losses) / sqrt(self.wins + self.losses or 1)

    @property
    def z_across_tasks(self) -> float:
        """With each task as one observation. One task alone gives 1, however often it is won."""
        return self.leads.total() / sqrt(sum(lead**2 for lead in self.leads.values()) or 1)

    def score(self, effect: float) -> float:
        """How many standard errors the pairs lie above `effect` (Tango, 1998)."""
        pairs, wins, losses = self.pairs, self.wins, self.losses
        b = effect * (2 * pairs - wins + losses) - wins - losses
        c = -losses * effect * (1 - effect)
        loss_rate = (sqrt(max(b * b - 8 * pairs * c, 0)) - b) / (4 * pairs)
        variance = pairs * (2 * loss_rate + effect * (1 - effect))
        return (wins - losses - pairs * effect) / sqrt(max(variance, 1e-12))

    def bound(self, z: float) -> float:
        """The effect that lies `z` standard errors below the pairs; above them if negative."""
        low, high = (-1.0, self.effect) if z > 0 else (self.effect, 1.0)
        if not self.pairs:
            return low if z > 0 else high
        for _ in range(20):
            middle = (low + high) / 2
            low, high = (middle, high) if self.score(middle) > z else (low, middle)
        return low if z > 0 else high

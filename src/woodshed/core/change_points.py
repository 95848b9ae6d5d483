"""Finds the point from which a series runs higher, without assuming its distribution."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import sqrt

_MIN_CLUSTERS = 6


@dataclass(frozen=True)
class Shift:
    start: int
    score: float
    """In a steady series it passes 2.1 about once in a hundred."""


def upward_shift(
    values: Sequence[float], weights: Sequence[float], clusters: Sequence[Hashable], margin: int
) -> Shift | None:
    """The best split with `margin` values on each side, by a cumulative sum of ranks.

    Ranks keep one wild value from counting for much. Values of one cluster, such as a day, may
    rise and fall together, and the score is lowered by as much as they do.
    """
    ranks = _ranks(values)
    total = sum(weights)
    if len(values) < 2 * margin or not total:
        return None
    mean = sum(rank * weight for rank, weight in zip(ranks, weights, strict=True)) / total
    scores = [(rank - mean) * weight for rank, weight in zip(ranks, weights, strict=True)]
    spread = sqrt(sum(score**2 for score in scores))
    best, start, before, passed = 0.0, 0, 0.0, 0.0
    for place, (score, weight) in enumerate(zip(scores, weights, strict=True)):
        if margin <= place <= len(values) - margin:
            share = passed / total
            # Between the plain sum, which is blind near the ends, and a z-score, which is jumpy.
            here = -before / (share * (1 - share)) ** 0.25
            if here > best:
                best, start = here, place
        before += score
        passed += weight
    if not start or spread < 1e-9:
        return None
    return Shift(start, best / spread / sqrt(_design_effect(scores, weights, clusters, start)))


def _ranks(values: Sequence[float]) -> list[float]:
    ranks, taken = [0.0] * len(values), 0
    for _, equal in groupby(sorted(range(len(values)), key=values.__getitem__), values.__getitem__):
        places = list(equal)
        for place in places:
            ranks[place] = taken + (len(places) - 1) / 2
        taken += len(places)
    return ranks


def _design_effect(
    scores: Sequence[float], weights: Sequence[float], clusters: Sequence[Hashable], start: int
) -> float:
    """How much more the clusters vary than independent values would, apart from the shift."""
    sums: dict[Hashable, float] = defaultdict(float)
    squares = 0.0
    for side in (range(start), range(start, len(scores))):
        level = sum(scores[place] for place in side) / sum(weights[place] for place in side)
        for place in side:
            residual = scores[place] - level * weights[place]
            sums[clusters[place]] += residual
            squares += residual**2
    if len(sums) < _MIN_CLUSTERS or squares < 1e-9:
        return 1
    clustered = sum(each**2 for each in sums.values()) * len(sums) / (len(sums) - 2)
    return max(clustered / squares, 1)

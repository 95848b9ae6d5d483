"""Closed frequent sequences by PrefixSpan, and the test of whether one goes with success."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import comb
from typing import TypeVar

Pattern = tuple[str, ...]
T = TypeVar("T")


def closed_patterns(
    sequences: Mapping[Pattern, frozenset[str]], min_support: int
) -> dict[Pattern, frozenset[str]]:
    """`sequences` gives the runs that hold each one; the result, those that hold each pattern.

    A pattern is closed if no longer one is in the same runs.
    """
    frequent: dict[Pattern, frozenset[str]] = {}

    def grow(prefix: Pattern, projected: list[tuple[Pattern, frozenset[str]]]) -> None:
        extended = defaultdict(list)
        for rest, runs in projected:
            for item in set(rest):
                extended[item].append((rest[rest.index(item) + 1 :], runs))
        for item, suffixes in extended.items():
            support = frozenset[str]().union(*(runs for _, runs in suffixes))
            if len(support) >= min_support:
                frequent[(*prefix, item)] = support
                grow((*prefix, item), suffixes)

    grow((), list(sequences.items()))
    absorbed = {
        shorter
        for pattern, support in frequent.items()
        for gap in range(len(pattern))
        if frequent.get(shorter := pattern[:gap] + pattern[gap + 1 :]) == support
    }
    return {pattern: runs for pattern, runs in frequent.items() if pattern not in absorbed}


def holds(sequence: Sequence[str], pattern: Pattern) -> bool:
    rest = iter(sequence)
    return all(item in rest for item in pattern)


def chance(won_with: int, lost_with: int, won: int, lost: int) -> float:
    """Fisher's exact test: how likely luck alone is to put a pattern in so many successes."""
    seen = won_with + lost_with
    ways = sum(comb(won, each) * comb(lost, seen - each) for each in range(won_with, seen + 1))
    return ways / comb(won + lost, seen)


def discoveries(chances: Mapping[T, float], false_share: float) -> list[T]:
    """The most telling first, cut by Benjamini and Hochberg's rule."""
    ordered = sorted(chances, key=lambda each: chances[each])
    passing = [
        rank
        for rank, each in enumerate(ordered, 1)
        if chances[each] <= false_share * rank / len(ordered)
    ]
    return ordered[: max(passing, default=0)]

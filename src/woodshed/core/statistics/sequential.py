"""The test behind every verdict: when to stop, and what may then be said."""

from collections.abc import Iterator
from math import sqrt
from random import Random
from statistics import NormalDist

from woodshed.core.proposals import Proof
from woodshed.core.records import Record
from woodshed.core.statistics.boundary import Boundary
from woodshed.core.statistics.counts import Counts

ALPHA = 0.045
"""At most this often, a first try calls a useless change `improved`."""
MARGIN = 0.10
"""`no_worse` rules out a loss of this size."""

_HARM_ALPHA = 0.025
_ACROSS_TASKS_Z = 1.28
_HOLDING_Z = 2.0
"""Success must clear its margin by this much at the last pair, and by more before it (O'Brien
and Fleming). A fall of just the margin then gets through about 4% of the time."""
_HOPELESS_Z = 1.15
"""A trial stops once its chance of crossing a boundary is under one in eight."""
_ON_COURSE_Z = 0.35
"""Once a pair is lost, it goes on for `no_worse` only while that is clearly likely."""
_PEEKING_COST = 1.1
"""How far the last boundary stands above that of a test that looks only once."""
_z_of = NormalDist().inv_cdf


class Verdict(Record, frozen=True, kw_only=True):
    outcome: Proof
    effect: float
    """The candidate's rate less the baseline's, from -1 to 1."""
    interval: tuple[float, float]
    """Holds the true effect on these tasks at least 9 times in 10, wherever the trial stopped."""
    runs: int
    """Of both arms together."""
    baseline_rate: float | None
    candidate_rate: float | None
    reason: str


def alpha_for(attempt: int) -> float:
    """Each try at one finding gets half the error of the last, so all together stay under 10%."""
    return ALPHA / 2.0 ** (min(attempt, 40) - 1)


def detectable_effect(max_pairs: int, alpha: float = ALPHA) -> float | None:
    """The gain that is found 4 times in 5, on tasks that pass about half the time.

    None if even winning every pair could not be told from luck.
    """
    if 0.5**max_pairs > alpha:
        return None
    needed = _PEEKING_COST * _z_of(1 - alpha) + _z_of(0.8)
    return min(needed * sqrt(0.5 / max_pairs), 1.0)


def success_margin(max_pairs: int) -> float:
    """The fall in task success that `improved` rules out. A larger budget must show more."""
    return round(min(max(0.2 * sqrt(45 / max_pairs), MARGIN), 0.2), 2)


def can_show_success_holds(max_pairs: int) -> bool:
    """Whether that can be shown where every run passes, which is the best case for a tie."""
    return Counts(pairs=max_pairs).score(-success_margin(max_pairs)) > _HOLDING_Z


def schedule(tasks: int, pairs: int, seed: int | None) -> Iterator[tuple[int, bool]]:
    """For each pair, its task and whether the candidate goes first.

    Every task has its turn before any is repeated, so an early stop has seen as many as it could.
    """
    random = Random(seed)
    for start in range(0, pairs, tasks):
        for task in random.sample(range(tasks), min(tasks, pairs - start)):
            yield task, random.random() < 0.5


class SequentialTest:
    """Give it pairs in their planned order, never in the order in which they finish."""

    def __init__(self, max_pairs: int, alpha: float = ALPHA) -> None:
        self._max_pairs, self._alpha = max_pairs, alpha
        self._metric, self._success = Counts(), Counts()
        self._gain = Boundary(alpha, max_pairs)
        self._harm = Boundary(_HARM_ALPHA, max_pairs)
        self._breakage = Boundary(_HARM_ALPHA, max_pairs)

    def add(
        self, task: object, met: tuple[bool, bool], passed: tuple[bool, bool] | None = None
    ) -> Verdict | None:
        """The verdict, once there is one. Each tuple is the baseline, then the candidate.

        `met` is the metric. `passed` is task success, where the metric is something else.
        """
        passed = passed or met
        self._metric.add(task, *met)
        self._success.add(task, *passed)
        self._gain.advance(tied=met[0] == met[1])
        self._harm.advance(tied=met[0] == met[1])
        self._breakage.advance(tied=passed[0] == passed[1])
        if self._success.losses >= self._breakage.wins_needed:
            return self.verdict(Proof.REGRESSED, "Fewer tasks pass with the change.")
        if self._metric.losses >= self._harm.wins_needed:
            return self.verdict(Proof.REGRESSED, "The loss is too large to be luck.")
        gained = self._metric.wins >= self._gain.wins_needed
        if gained and self._is_spread() and self._success_holds():
            return self.verdict(Proof.IMPROVED, "The gain is too large to be luck.")
        if self._metric.pairs >= self._max_pairs or self._is_hopeless():
            return self._undecided(gained)
        return None

    def verdict(self, outcome: Proof, reason: str) -> Verdict:
        counts = self._metric
        return Verdict(
            outcome=outcome,
            effect=counts.effect,
            interval=(counts.bound(self._gain.z), counts.bound(-self._harm.z)),
            runs=2 * counts.pairs,
            baseline_rate=counts.baseline / counts.pairs if counts.pairs else None,
            candidate_rate=counts.candidate / counts.pairs if counts.pairs else None,
            reason=reason,
        )

    def _is_spread(self) -> bool:
        return self._metric.z_across_tasks > _ACROSS_TASKS_Z

    def _success_holds(self) -> bool:
        """Seeing no loss in a few pairs is no proof that there is none."""
        success = self._success
        if success == self._metric:  # The gain is one in success itself.
            return True
        needed = _HOLDING_Z / sqrt(success.pairs / self._max_pairs)
        return success.score(-success_margin(self._max_pairs)) > needed

    def _is_no_worse(self) -> bool:
        """Tasks that never pass, or a single task, could not have shown a loss."""
        informative = self._success.baseline > 0 and len(self._success.leads) > 1
        both = (self._metric, self._success)
        return informative and all(each.score(-MARGIN) > self._gain.z for each in both)

    def _is_hopeless(self) -> bool:
        """Whether the rest of the budget is unlikely to change what can be said."""
        used = self._metric.pairs / self._max_pairs
        last = _PEEKING_COST * _z_of(1 - self._alpha)
        # Few pairs move in large steps, so they get one step's benefit of the doubt.
        lead = max(abs(self._metric.z), -self._success.z) + 1 / sqrt(self._metric.pairs)
        if lead >= last * sqrt(used) - _HOPELESS_Z * sqrt(1 - used):
            return False
        doubt = _ON_COURSE_Z * sqrt(1 - used) if self._metric.losses else 0
        needed = last * sqrt(used) + doubt
        on_course = self._success.baseline and self._metric.score(-MARGIN) > needed
        return not on_course or self._is_no_worse()

    def _undecided(self, gained: bool) -> Verdict:
        if gained and not self._is_spread():
            return self.verdict(Proof.INCONCLUSIVE, "The gain rests on too few tasks.")
        if gained:
            reason = "It gained, but this budget could not show that task success held."
            return self.verdict(Proof.INCONCLUSIVE, reason)
        if self._is_no_worse():
            reason = f"No gain was shown, and a loss of {MARGIN * 100:.0f} points is ruled out."
            return self.verdict(Proof.NO_WORSE, reason)
        if not self._success.baseline and not self._success.candidate:
            return self.verdict(Proof.INCONCLUSIVE, "No run passed, with the change or without.")
        if self._metric.pairs < self._max_pairs:
            return self.verdict(Proof.INCONCLUSIVE, "The rest of the budget was unlikely to tell.")
        return self.verdict(Proof.INCONCLUSIVE, "Any effect is too small for this budget.")

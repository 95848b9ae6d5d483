"""Two profiles, run in pairs on tasks under a plan that is frozen before the first run."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from itertools import count

from woodshed.core.components import Check, Edit, Guard
from woodshed.core.profiles import Profile
from woodshed.core.records import Record
from woodshed.core.statistics.sequential import (
    SequentialTest,
    Verdict,
    alpha_for,
    can_show_success_holds,
    detectable_effect,
)


class Metric(StrEnum):
    """What a run must do to score. Each needs the task to pass, so doing nothing cannot win."""

    SUCCESS = "success"
    FINDING = "finding"
    """Pass without the finding's mistake."""
    CALLS = "calls"
    TOKENS = "tokens"
    TIME = "time"
    """Pass, and spend less than the other run of the pair."""


class Arm(StrEnum):
    BASELINE = "baseline"
    CANDIDATE = "candidate"


class TrialStatus(StrEnum):
    PLANNED = "planned"
    RUNNING = "running"
    """Or interrupted: proving the same thing again picks it up."""
    PAUSED = "paused"
    ENDED = "ended"
    ABANDONED = "abandoned"
    """A trial with another plan took its place."""


class Target(Record, frozen=True, kw_only=True):
    """How to tell that a finding's mistake was made again."""

    detector: str
    causes: tuple[tuple[str, ...], ...]
    avoid: str | None = None
    """The command that fails."""
    use: str | None = None
    """The one to run instead. None where `avoid` works once something else is right."""
    component: Check | Edit | Guard | None = None
    """The fix, where that tells best what the mistake is."""


class TrialPlan(Record, frozen=True, kw_only=True):
    baseline: Profile
    candidate: Profile
    tasks: tuple[tuple[str, str], ...]
    """Each one's id, and the digest of its files."""
    max_runs: int
    seed: int
    metric: Metric = Metric.SUCCESS
    target: Target | None = None
    max_steps: int | None = None
    attempt: int = 1
    """Which try at its finding this is. Later ones must show more."""

    @property
    def max_pairs(self) -> int:
        return self.max_runs // 2

    @property
    def detectable_effect(self) -> float | None:
        return detectable_effect(self.max_pairs, alpha_for(self.attempt))

    @property
    def can_show_success_holds(self) -> bool:
        return self.metric is Metric.SUCCESS or can_show_success_holds(self.max_pairs)


class Result(Record, frozen=True, kw_only=True):
    """One run that counts."""

    pair: int
    arm: Arm
    task: str
    run: str
    passed: bool
    recurred: bool | None = None
    tokens: int | None = None
    """Fresh ones: all but cache reads."""
    seconds: float = 0
    calls: int | None = None
    """Of tools, with those that a guard stopped."""
    dollars: float | None = None
    """At list prices."""


class Pair(Record, frozen=True, kw_only=True):
    baseline: Result
    candidate: Result

    def met(self, metric: Metric) -> tuple[bool, bool]:
        before, after = self.baseline, self.candidate
        return _scores(before, after, metric), _scores(after, before, metric)


def _scores(run: Result, other: Result, metric: Metric) -> bool:
    if metric is Metric.FINDING:
        return run.passed and not run.recurred
    if metric is Metric.CALLS and run.passed and other.passed:
        return run.calls is not None and other.calls is not None and run.calls < other.calls
    if metric is Metric.TOKENS and run.passed and other.passed:
        return run.tokens is not None and other.tokens is not None and run.tokens < other.tokens
    if metric is Metric.TIME and run.passed and other.passed:
        return run.seconds < other.seconds
    return run.passed


class Totals(Record, frozen=True, kw_only=True):
    """One arm's runs, summed."""

    runs: int
    passed: int
    recurred: int | None
    tokens_per_run: int | None
    seconds_per_run: float | None
    calls_per_run: float | None = None
    dollars_per_run: float | None = None


def totals(results: Iterable[Result]) -> Totals:
    runs = list(results)
    tokens = _mean(each.tokens for each in runs)
    recurred = [each.recurred for each in runs if each.recurred is not None]
    return Totals(
        runs=len(runs),
        passed=sum(each.passed for each in runs),
        recurred=sum(recurred) if recurred else None,
        tokens_per_run=None if tokens is None else round(tokens),
        seconds_per_run=_mean(each.seconds for each in runs),
        calls_per_run=_mean(each.calls for each in runs),
        dollars_per_run=_mean(each.dollars for each in runs),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [each for each in values if each is not None]
    return sum(known) / len(known) if known else None


class Trial(Record, frozen=True, kw_only=True):
    id: str
    name: str
    project: str
    subject: str
    """What its tries are counted against: a finding, else a proposal, else its name."""
    plan: TrialPlan
    created_at: datetime
    proposal: str | None = None
    proposal_digest: str | None = None
    removal: bool = False
    """The change is live, and the baseline is the profile without it."""
    status: TrialStatus = TrialStatus.PLANNED
    results: tuple[Result, ...] = ()
    retries: int = 0
    """Runs that broke through no fault of the agent."""
    note: str | None = None
    """Why it is paused, or what its verdict set off."""
    resume_at: datetime | None = None
    verdict: Verdict | None = None
    ended_at: datetime | None = None

    @property
    def unfinished(self) -> bool:
        return self.status in (TrialStatus.RUNNING, TrialStatus.PAUSED)

    def pairs(self) -> Iterator[Pair]:
        """Those that count: in planned order, up to the first gap or the verdict."""
        done = {(each.pair, each.arm): each for each in self.results}
        for number in range(self.verdict.runs // 2) if self.verdict else count():
            before, after = (done.get((number, arm)) for arm in Arm)
            if before is None or after is None:
                return
            yield Pair(baseline=before, candidate=after)

    def totals(self, task: str | None = None) -> tuple[Totals, Totals]:
        """The baseline's and the candidate's, on one task or on all."""
        pairs = [each for each in self.pairs() if task in (None, each.baseline.task)]
        return totals(each.baseline for each in pairs), totals(each.candidate for each in pairs)

    def replay(self) -> tuple[SequentialTest, Verdict | None]:
        """The test, given the results so far. They alone decide, so a resumed trial is the same."""
        test = SequentialTest(self.plan.max_pairs, alpha_for(self.plan.attempt))
        for pair in self.pairs():
            passed = pair.baseline.passed, pair.candidate.passed
            if verdict := test.add(pair.baseline.task, pair.met(self.plan.metric), passed):
                return test, verdict
        return test, None

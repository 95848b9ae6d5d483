"""A lasting rise in failures, tokens or duration, and the run where it began."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from woodshed.core import wording
from woodshed.core.change_points import upward_shift
from woodshed.core.detectors import History
from woodshed.core.events import Event
from woodshed.core.findings import Cost, Finding, Occurrence, Severity
from woodshed.core.patterns import Pattern, span_of
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.loop.diagnose.friction.base import FrictionDetector

_MAX_RUNS = 300
_MIN_RISE = 1.4
_MIN_POINTS = 0.05
"""From 1% to 2% is twice as many failures, and nobody would notice."""
_HALF_WEIGHT_CALLS = 20
"""A run of this many calls tells half as much about a rate as a very long one."""


@dataclass(frozen=True)
class _Point:
    run: Run
    at: datetime
    value: float
    calls: int


@dataclass(frozen=True)
class _Metric:
    name: str
    label: str
    of: Callable[[Run], float | None]
    show: Callable[[float], str]
    alarm: float
    is_rate: bool = False

    def level(self, points: Sequence[_Point]) -> float:
        if not self.is_rate:
            return sorted(each.value for each in points)[len(points) // 2]
        return sum(each.value * each.calls for each in points) / sum(each.calls for each in points)


def _failure_rate(run: Run) -> float | None:
    tally = run.tally
    return (tally.failed_calls - tally.rejected_calls) / tally.tool_calls


def _tokens(run: Run) -> float | None:
    tally = run.tally
    fresh = sum(filter(None, (tally.input_tokens, tally.output_tokens, tally.cache_write_tokens)))
    return fresh / tally.tool_calls if fresh else None


def _seconds(run: Run) -> float | None:
    if not run.started_at or not run.ended_at or run.started_at == run.ended_at:
        return None
    return (run.ended_at - run.started_at).total_seconds() / run.tally.tool_calls


# Each is counted by the call, so that larger jobs are not taken for worse ones.
_METRICS = (
    _Metric("failures", "Failed calls", _failure_rate, wording.percent, 2.1, is_rate=True),
    _Metric("tokens", "Tokens per call", _tokens, lambda value: wording.amount(round(value)), 2.7),
    _Metric("duration", "Time per call", _seconds, wording.duration, 2.7),
)


class Anomaly(FrictionDetector):
    name = "anomaly"
    needs = (Signal.RESULTS, Signal.TIMES)
    pattern = Pattern(
        window="180d",
        threshold=8,
        severity=Severity.HIGH,
        recommendation="Look at what changed just before that run: the model, the client, the "
        "instructions, a dependency or the kind of work.",
    )

    def scan(self, run: Run, events: Sequence[Event]) -> Iterable[Occurrence]:
        return ()  # The runs' tallies hold all that it needs.

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        # Clients count differently, so a move from one to another is no shift.
        series: dict[tuple[str, str], list[tuple[datetime, Run]]] = defaultdict(list)
        for run in history.runs:
            if run.started_at and run.tally.tool_calls and not run.parent:
                series[run.project, run.source].append((run.started_at, run))
        for key, timed in series.items():
            timed.sort(key=lambda each: each[0])
            span = span_of(self.pattern.window or "")
            recent = [(at, run) for at, run in timed[-_MAX_RUNS:] if timed[-1][0] - at <= span]
            for metric in _METRICS:
                points = [
                    _Point(run, at, value, run.tally.tool_calls)
                    for at, run in recent
                    if (value := metric.of(run)) is not None
                ]
                if start := self._start(metric, points):
                    yield self._finding(key, metric, points[:start], points[start:], history)

    def _start(self, metric: _Metric, points: list[_Point]) -> int | None:
        margin = self.pattern.threshold
        shift = upward_shift(
            [each.value for each in points],
            [each.calls / (each.calls + _HALF_WEIGHT_CALLS) for each in points],
            [each.at.date() for each in points],
            margin,
        )
        if shift is None or shift.score < metric.alarm:
            return None
        before, after = points[: shift.start], points[shift.start :]
        usual = metric.level(before)
        lasts = metric.level(after[-max(margin, len(after) // 3) :]) > usual * (1 + _MIN_RISE) / 2
        least = max(usual * _MIN_RISE, usual + _MIN_POINTS * metric.is_rate)
        return shift.start if lasts and metric.level(after) > least else None

    def _finding(
        self,
        key: tuple[str, str],
        metric: _Metric,
        before: list[_Point],
        after: list[_Point],
        history: History,
    ) -> Finding:
        usual, now, first = metric.level(before), metric.level(after), after[0]
        changes = _changes(before, after)
        rows = [("Began with", f"run {first.run.id}, {wording.day(first.at)}"), *changes]
        return self.finding(
            (*key, metric.name),
            [self._occurrence(metric, each, usual, now) for each in after],
            history,
            title=f"{metric.label} rose from {metric.show(usual)} to {metric.show(now)} on "
            f"{wording.day(first.at)}, with run {first.run.id[:8]}",
            impact=f"{metric.show(now)} in the last {len(after)} {key[1]} runs, against "
            f"{metric.show(usual)} in the {len(before)} before",
            # Tokens and time also rise with the kind of work and the user's own pauses.
            severity=self.pattern.severity if metric.is_rate else Severity.LOW,
            details={
                "metric": metric.name,
                "before": usual,
                "after": now,
                "began": first.run.id,
                "summary": [list(row) for row in rows],
            },
        )

    def _occurrence(self, metric: _Metric, point: _Point, usual: float, now: float) -> Occurrence:
        """More tokens or time may be more work, so only the extra failures count as a cost."""
        run, excess = point.run, (now - usual) * point.calls
        return Occurrence(
            cause=(self.name, metric.name),
            run=run.id,
            event=run.id,
            at=point.at,
            action=run.title or "",
            result=f"{metric.label}: {metric.show(point.value)}",
            cost=Cost(calls=round(excess) * metric.is_rate),
            root=run.root,
            project=run.project,
            source=run.source,
        )


def _changes(before: list[_Point], after: list[_Point]) -> Iterator[tuple[str, str]]:
    """What the runs themselves show to be new since the shift."""
    facts: dict[str, Callable[[Run], str | None]] = {
        "New model": lambda run: run.model,
        "New client": lambda run: run.context.get("client_version"),
    }
    for label, fact in facts.items():
        earlier = {fact(each.run) for each in before[:-2]}
        if (new := fact(after[min(2, len(after) - 1)].run)) and new not in earlier:
            yield label, new

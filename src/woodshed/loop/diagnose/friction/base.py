"""What the friction detectors share: a pattern's window and threshold, and the finding it makes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any

from woodshed.core.detectors import History
from woodshed.core.events import Event
from woodshed.core.findings import Cost, Finding, FindingKind, Occurrence, Severity
from woodshed.core.patterns import Pattern, span_of
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.text import one_line
from woodshed.loop.diagnose.assessment import confidence
from woodshed.loop.diagnose.evidence import count_runs, finding_of, grouped
from woodshed.loop.diagnose.friction.trace import Trace, trace_of

SERIES = "series"
"""In an occurrence's details: only those of one series count towards the threshold together."""


class FrictionDetector:
    """A subclass finds `sightings` in a run, and may `describe` or turn down each group of them."""

    name: str
    version: int | str = 1
    pattern: Pattern
    needs: tuple[Signal, ...]
    certainty = 0.9
    per_project = True

    def sightings(self, run: Run, trace: Trace) -> Iterable[Occurrence]:
        return ()

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any] | None:
        """The finding's `title`, and any other fields. None if it is no finding after all."""
        return None

    def scan(self, run: Run, events: Sequence[Event]) -> Iterable[Occurrence]:
        return self.sightings(run, trace_of(events))

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        for group in self.groups(occurrences):
            kept = self.over_threshold(group) if self.is_enough(group, history) else []
            if self.is_enough(kept, history) and (fields := self.describe(kept, history)):
                yield self.finding(self.key(group), kept, history, **fields)

    def groups(self, occurrences: Sequence[Occurrence]) -> Iterable[list[Occurrence]]:
        return grouped(occurrences, lambda each: (each.project, each.cause)).values()

    def key(self, group: list[Occurrence]) -> object:
        """What the finding's id is made from."""
        return group[0].project, group[0].cause

    def severity(self, worth_it: bool) -> Severity:
        """What costs little stays off the first page, unless the team has set a severity."""
        tuned = self.pattern.severity is not type(self).pattern.severity
        return self.pattern.severity if worth_it or tuned else Severity.LOW

    def is_enough(self, group: Sequence[Occurrence], history: History) -> bool:
        least = self.pattern.min_runs
        return count_runs(group) >= (max(least, history.min_runs) if least > 1 else 1)

    def over_threshold(self, group: list[Occurrence]) -> list[Occurrence]:
        span = span_of(self.pattern.window) if self.pattern.window else None
        kept = {
            id(each)
            for series in grouped(group, lambda each: each.details.get(SERIES)).values()
            for each in _in_bursts(series, self.pattern.threshold, span)
        }
        return [each for each in group if id(each) in kept]

    def finding(
        self, key: object, group: list[Occurrence], history: History, **fields: Any
    ) -> Finding:
        usual: dict[str, Any] = {
            "severity": self.pattern.severity,
            "recommendation": self.pattern.recommendation,
            "confidence": confidence(count_runs(group), self.certainty),
        }
        return finding_of(
            group,
            history,
            id=fingerprint(self.name, key),
            kind=FindingKind.FRICTION,
            detector=self.name,
            **(usual | fields),
        )

    def sighting(
        self,
        event: Event,
        subject: str,
        action: str,
        result: str,
        cost: Cost | None = None,
        **details: Any,
    ) -> Occurrence:
        return Occurrence(
            cause=(self.name, subject[:200]),
            run=event.run,
            event=event.id,
            at=event.at,
            action=one_line(action[:400], 200),
            result=one_line(result[:400], 200),
            cost=cost or Cost(),
            details=details,
        )


def subject_of(group: Sequence[Occurrence]) -> str:
    return group[0].cause[1]


def commonest(values: Iterable[str]) -> tuple[str, int]:
    return next(iter(Counter(values).most_common(1)), ("", 0))


def _in_bursts(
    series: list[Occurrence], threshold: int, span: timedelta | None
) -> list[Occurrence]:
    """Those that are one of `threshold` within a window. A window needs times."""
    if span is None:
        return series if len(series) >= threshold else []
    timed = [(each.at, each) for each in series if each.at]
    kept: list[Occurrence] = []
    taken = 0
    for start in range(len(timed) - threshold + 1):
        end = start + threshold
        if timed[end - 1][0] - timed[start][0] <= span:
            kept += [each for _, each in timed[max(start, taken) : end]]
            taken = end
    return kept

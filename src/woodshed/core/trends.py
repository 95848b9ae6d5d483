"""Runs summed by day, and days summed into as many periods as a chart can show."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta

from msgspec.structs import astuple

from woodshed.core.records import Record
from woodshed.core.runs import Outcome, Run

_MAX_PERIODS = 64
_PERIOD_DAYS = (1, 3, 7, 14, 28, 91)


class Sums(Record, frozen=True, kw_only=True):
    """A subagent adds its calls and tokens, and is no run of its own."""

    runs: int = 0
    succeeded: int = 0
    judged: int = 0
    calls: int = 0
    failed_calls: int = 0
    tokens: int = 0
    """Fresh ones: all but cache reads."""
    measured: int = 0
    """Runs that reported tokens."""
    struck: int = 0
    """Runs in which one particular finding was seen."""

    @property
    def recurrence_rate(self) -> float | None:
        return self.struck / self.runs if self.runs else None

    @property
    def failure_rate(self) -> float | None:
        return self.failed_calls / self.calls if self.calls else None

    @property
    def success_rate(self) -> float | None:
        return self.succeeded / self.judged if self.judged else None

    @property
    def tokens_per_run(self) -> int | None:
        return self.tokens // self.measured if self.measured else None


Days = Mapping[date | None, Sums]


class Period(Record, frozen=True, kw_only=True):
    first: date
    last: date
    sums: Sums


def sums_of(runs: Iterable[Run]) -> Sums:
    runs = list(runs)
    own = [run for run in runs if run.parent is None]
    tallies = [run.tally for run in runs]
    return Sums(
        runs=len({run.root for run in runs}),
        succeeded=sum(run.outcome is Outcome.SUCCESS for run in own),
        judged=sum(run.outcome is not None for run in own),
        calls=sum(each.tool_calls for each in tallies),
        failed_calls=sum(each.failed_calls for each in tallies),
        tokens=sum(
            (each.input_tokens or 0) + (each.output_tokens or 0) + (each.cache_write_tokens or 0)
            for each in tallies
        ),
        measured=len({run.root for run in runs if run.tally.output_tokens is not None}),
    )


def added(parts: Iterable[Sums]) -> Sums:
    columns = map(sum, zip(*map(astuple, parts), strict=True))
    return Sums(**dict(zip(Sums.__struct_fields__, columns, strict=False)))


def first_days(runs: Iterable[Run]) -> dict[str, date | None]:
    """By root. A run and its subagents count on the day that the first of them began, in UTC."""
    starts: dict[str, list[date]] = {}
    for run in runs:
        starts.setdefault(run.root, []).extend([run.started_at.date()] if run.started_at else [])
    return {root: min(days, default=None) for root, days in starts.items()}


def by_day(runs: Iterable[Run]) -> Days:
    runs = list(runs)
    began = first_days(runs)
    days: dict[date | None, list[Run]] = defaultdict(list)
    for run in runs:
        days[began[run.root]].append(run)
    return {day: sums_of(found) for day, found in days.items()}


def total(days: Iterable[Days], since: date | None = None) -> Sums:
    """Undated runs count only when there is no `since`."""
    pairs = (pair for each in days for pair in each.items())
    return added(sums for day, sums in pairs if since is None or (day and day >= since))


def periods(
    days: Iterable[Days],
    first: date,
    last: date,
    most: int = _MAX_PERIODS,
    edge: date | None = None,
) -> list[Period]:
    """Of one length, covering `first` to `last`. One of them starts on the day `edge`."""
    least = -(-((last - first).days + 1) // most)
    length = next((each for each in _PERIOD_DAYS if each >= least), least)
    if edge and first < edge <= last:
        first -= timedelta((first - edge).days % length)
    span = (last - first).days + 1
    parts: list[list[Sums]] = [[] for _ in range(0, span, length)]
    for each in days:
        for day, sums in each.items():
            if day and first <= day <= last:
                parts[(day - first).days // length].append(sums)
    return [
        Period(
            first=first + timedelta(start),
            last=first + timedelta(min(start + length, span) - 1),
            sums=added(found),
        )
        for start, found in zip(range(0, span, length), parts, strict=True)
    ]

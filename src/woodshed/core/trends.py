"""Runs summed by day, and days summed into as many periods as a chart can show."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta

from msgspec.structs import astuple

from woodshed.core.records import Record
from woodshed.core.runs import Outcome, Run

_MAX_PERIODS = 64
_PERIOD_DAYS = (1, 7, 14, 28, 91)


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

    @property
    def failure_rate(self) -> float | None:
        return self.failed_calls / self.calls if self.calls else None

    @property
    def success_rate(self) -> float | None:
        return self.succeeded / self.judged if self.judged else None

    @property
    def tokens_per_run(self) -> int | None:
        return self.tokens // self.measured if self.measured else None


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


def by_day(runs: Iterable[Run]) -> dict[date | None, Sums]:
    """A run and its subagents count on the day that the first of them began, in UTC."""
    families: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        families[run.root].append(run)
    days: dict[date | None, list[Run]] = defaultdict(list)
    for family in families.values():
        began = min((run.started_at.date() for run in family if run.started_at), default=None)
        days[began] += family
    return {day: sums_of(found) for day, found in days.items()}


def periods(days: Iterable[Mapping[date | None, Sums]], first: date, last: date) -> list[Period]:
    """Of one length, from `first` until `last` is covered."""
    span = (last - first).days + 1
    least = -(-span // _MAX_PERIODS)
    length = next((each for each in _PERIOD_DAYS if each >= least), least)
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

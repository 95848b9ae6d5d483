"""Where a chart's parts go. Positions are percentages, so text keeps its size at any width."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from woodshed.core import wording
from woodshed.core.proposals import Proposal
from woodshed.core.text import count
from woodshed.core.trends import Period
from woodshed.features.recipes.records import Point

_LABELS = 4
_MARK_WIDTH = 16
_ROUND_STEPS = (1, 2, 4, 6, 8, 10)


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    """From the top."""
    label: str
    after_gap: bool = False


@dataclass(frozen=True)
class Mark:
    x: float
    fixes: list[Proposal]
    label: str


@dataclass(frozen=True)
class Chart:
    dots: list[Dot]
    levels: list[tuple[float, str]]
    labels: list[tuple[float, str]]
    marks: Sequence[Mark] = ()
    bar_width: float = 0
    baseline: float | None = None


def trend(periods: Sequence[Period], measure: str, fixes: Iterable[Proposal] = ()) -> Chart:
    """`measure` is a property of `Sums`. A period without it is a gap, never a zero."""
    is_rate = measure.endswith("_rate")
    word: Callable[[float], str] = wording.percent if is_rate else _amount
    values = [getattr(each.sums, measure) for each in periods]
    top = _ceiling(max([0.02 if is_rate else 2, *filter(None, values)]))
    width = 100 / len(periods)
    centres = [round((place + 0.5) * width, 2) for place in range(len(periods))]
    dots = [
        Dot(x, _down(value, top), _about(period, word(value)), after_gap=before is None)
        for x, period, value, before in zip(centres, periods, values, [None, *values], strict=False)
        if value is not None
    ]
    years = periods[0].first.year != periods[-1].last.year
    every = math.ceil(len(periods) / _LABELS)
    labelled = list(zip(centres, periods, strict=True))[(every - 1) // 2 :: every]
    labels = [(x, _day(period.first, years)) for x, period in labelled]
    return Chart(
        dots, _levels(top, word), labels, _marks(periods, fixes), round(min(width * 0.7, 5), 2)
    )


def _marks(periods: Sequence[Period], fixes: Iterable[Proposal]) -> list[Mark]:
    """Each on its day. Those whose labels would overlap share the mark of the first."""
    first, last = periods[0].first, periods[-1].last
    days = len(periods) * ((periods[0].last - first).days + 1)
    by_day = defaultdict(list)
    for each in fixes:
        if each.applied_at and first <= each.applied_at.date() <= last:
            by_day[each.applied_at.date()].append(each)
    marks: list[Mark] = []
    for day, applied in sorted(by_day.items()):
        x = round(100 * ((day - first).days + 0.5) / days, 2)
        label = f"{len(applied)} fixes" if applied[1:] else f"fix, {_day(day, False)}"
        if marks and x - marks[-1].x < _MARK_WIDTH:
            earlier = marks.pop()
            x, applied = earlier.x, earlier.fixes + applied
            label = f"{len(applied)} fixes"
        marks.append(Mark(x, applied, label))
    return marks


def curve(learned: Sequence[Point], baseline: float | None = None) -> Chart:
    points = [(each.examples, each.score) for each in learned]
    most = max((at for at, _ in points), default=0) or 1
    xs = {at: round(4 + 92 * at / most, 2) for at, _ in points}
    dots = [
        Dot(xs[at], _down(score, 1), f"{wording.percent(score)} after {count(at, 'example')}")
        for at, score in points
    ]
    labels = [(x, f"{at:,}") for at, x in xs.items()][:: math.ceil(len(xs) / 8) or 1]
    level = None if baseline is None else _down(baseline, 1)
    return Chart(dots, _levels(1, wording.percent), labels, baseline=level)


def across(effect: float) -> str:
    """An effect from -1 to 1, on the axis of an interval plot."""
    return f"{50 + 50 * effect:.2f}%"


def _ceiling(value: float) -> float:
    """The next round figure whose half is round too."""
    unit = 10.0 ** math.floor(math.log10(value))
    return next((step * unit for step in _ROUND_STEPS if step * unit >= value), value)


def _down(value: float, top: float) -> float:
    return round(100 - 100 * value / top, 2)


def _levels(top: float, word: Callable[[float], str]) -> list[tuple[float, str]]:
    return [(_down(value, top), word(value)) for value in (0, top / 2, top)]


def _amount(value: float) -> str:
    return wording.amount(round(value))


def _day(day: date, year: bool) -> str:
    return f"{day.day} {day:%b}" + (f" {day.year}" if year else "")


def _about(period: Period, value: str) -> str:
    last = _day(period.last, True)
    days = last if period.first == period.last else f"{_day(period.first, False)} to {last}"
    return f"{days}: {value}, in {count(period.sums.runs, 'run')}"

"""Figures as people read them, the same on every surface."""

from datetime import datetime

from woodshed.core.findings import Cost
from woodshed.core.proposals import Checks
from woodshed.core.statistics.sequential import Verdict
from woodshed.core.text import count
from woodshed.core.trials import Metric

NO_DATA = "no data"
METRICS = {
    Metric.SUCCESS: "runs that pass",
    Metric.FINDING: "runs that pass without making the mistake",
    Metric.CALLS: "runs that pass in fewer tool calls than the other of their pair",
    Metric.TOKENS: "runs that pass on fewer tokens than the other of their pair",
    Metric.TIME: "runs that pass sooner than the other of their pair",
}
CHECKS = {
    Checks.PASSED: "passed",
    Checks.FAILED: "FAILED",
    Checks.EMPTY: "none that the agent passes, which is no pass",
    Checks.NOT_RUN: "not run",
}


def amount(number: int | None) -> str:
    if number is None:
        return NO_DATA
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:.{1 if number < 10 * size else 0}f}{suffix}"
    return str(number)


def percent(rate: float | None) -> str:
    """Never rounds up to 100%, nor down to 0%."""
    if rate is None:
        return NO_DATA
    return f"{rate if rate in (0, 1) else min(max(rate, 0.01), 0.99):.0%}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def money(dollars: float) -> str:
    if dollars < 0.005:
        return "under $0.01"
    return f"${dollars:,.{2 if dollars < 100 else 0}f}"


def cost(spent: Cost) -> str:
    """Tokens stand in for dollars where the model has no list price."""
    parts = [money(spent.dollars)] if spent.dollars else []
    parts += [count(spent.calls, "call")] if spent.calls or not spent.weight else []
    parts += [f"{amount(spent.tokens)} tokens"] if spent.tokens and not spent.dollars else []
    parts += [duration(spent.seconds)] if spent.seconds and spent.seconds >= 1 else []
    parts += [count(spent.interventions, "intervention")] if spent.interventions else []
    return ", ".join(parts)


def effect(verdict: Verdict) -> str:
    low, high, gain = (round(100 * each) for each in (*verdict.interval, verdict.effect))
    return f"{gain:+} points (90% interval {low:+} to {high:+})"


def day(at: datetime | None, year: bool = True) -> str:
    return f"{at.day} {at:%b}" + (f" {at.year}" if year else "") if at else "undated"


def period(first: datetime | None, last: datetime | None) -> str:
    if not first or not last or first.date() == last.date():
        return day(last or first)
    return f"{day(first, first.year != last.year)} to {day(last)}"

"""How an applied fix does in real work. Field runs are confounded, so they only raise alarms."""

from datetime import datetime
from math import comb

from woodshed.core.records import Record

_ALARM_P = 0.05
_PERSISTING_RUNS = 5


class Rate(Record, frozen=True, kw_only=True):
    runs: int = 0
    of_runs: int = 0
    rate: float | None = None

    @classmethod
    def of(cls, flags: list[bool]) -> "Rate":
        share = sum(flags) / len(flags) if flags else None
        return cls(runs=sum(flags), of_runs=len(flags), rate=share)


class Period(Record, frozen=True, kw_only=True):
    mistakes: Rate | None
    """Runs in which the finding recurred. None for a fix that is not about a mistake."""
    failures: Rate
    """Runs that ended badly, of those whose outcome is known."""


class Watch(Record, frozen=True, kw_only=True):
    proposal: str
    title: str
    applied_at: datetime
    before: Period
    after: Period
    alarm: str | None = None
    confirm: str | None = None
    """The command that settles the alarm."""


class Alert(Record, frozen=True, kw_only=True):
    """A regression was confirmed."""

    proposal: str
    at: datetime
    message: str
    rolled_back: bool


def alarm(before: Period, after: Period) -> str | None:
    if _rose(before.failures, after.failures):
        return "More runs end in failure since it was applied."
    if before.mistakes is None or after.mistakes is None:
        return None
    if _rose(before.mistakes, after.mistakes):
        return "The mistake is more common since it was applied."
    no_rarer = (after.mistakes.rate or 0) >= (before.mistakes.rate or 0)
    if no_rarer and after.mistakes.runs >= _PERSISTING_RUNS:
        return "The mistake is no rarer since it was applied."
    return None


def _rose(before: Rate, after: Rate) -> bool:
    """Fisher's exact test, one-sided."""
    if (after.rate or 0) <= (before.rate or 0):
        return False
    hits = before.runs + after.runs
    as_extreme = sum(
        comb(after.of_runs, late) * comb(before.of_runs, hits - late)
        for late in range(after.runs, min(hits, after.of_runs) + 1)
    )
    return as_extreme / comb(before.of_runs + after.of_runs, hits) <= _ALARM_P

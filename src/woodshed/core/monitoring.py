"""How an applied fix does in real work. Field runs are confounded, so they only raise alarms."""

from datetime import datetime
from enum import StrEnum
from math import comb

from woodshed.core.findings import Cost
from woodshed.core.records import Record
from woodshed.core.text import count

_ALARM_P = 0.05
_PERSISTING_RUNS = 5
_MAX_RUNS_TO_WAIT = 500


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
    """Runs in which it recurred, stopped or not. None for a fix that is not about a mistake."""
    failures: Rate
    """Runs that ended badly, of those whose outcome is known."""


class Answer(StrEnum):
    """To "did it work?"."""

    YES = "yes"
    NO = "no"
    STOPPED = "stopped"
    """The agent still tries, and a guard stops it."""
    TOO_FEW_RUNS = "too_few_runs"
    UNCLEAR = "unclear"
    UNMEASURED = "unmeasured"


class Watch(Record, frozen=True, kw_only=True):
    proposal: str
    title: str
    applied_at: datetime
    before: Period
    after: Period
    alarm: str | None = None
    confirm: str | None = None
    """The command that settles the alarm."""
    answer: Answer = Answer.UNMEASURED
    summary: str = ""
    """The answer, in a sentence."""
    stopped: int = 0
    """Attempts that a guard stopped."""
    saved: Cost | None = None
    """Against the earlier cost of a run. None unless the runs show that the mistake fell."""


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


def answer(before: Rate | None, tried: Rate | None, made: Rate | None) -> tuple[Answer, str]:
    """Of the runs since, `tried` counts every attempt, and `made` those that nothing stopped."""
    if not (before and tried and made and before.runs):
        return Answer.UNMEASURED, "Runs cannot tell: it is for no recorded mistake."
    if fell(before, tried):
        return Answer.YES, "Yes: the mistake is rarer than chance would explain."
    if tried.runs > made.runs and (made.rate or 0) < (before.rate or 0):
        return Answer.STOPPED, "The agent still tries it, and a guard stops it."
    no_rarer = made.runs >= _PERSISTING_RUNS and (made.rate or 0) >= (before.rate or 0)
    if no_rarer or _rose(before, made):
        return Answer.NO, "No: the mistake is no rarer."
    needed = _clean_runs_needed(before)
    if needed is None:
        return Answer.UNCLEAR, "Runs cannot tell: the mistake was too rare before."
    if tried.of_runs < needed:
        more = count(needed - tried.of_runs, "more run")
        return Answer.TOO_FEW_RUNS, f"Too few runs to tell. It takes at least {more}."
    return Answer.UNCLEAR, "No clear change so far."


def saving(
    before: Cost, runs_before: int, after: Cost, runs_after: int, stopped: int
) -> Cost | None:
    """A stopped attempt is priced as one call of the mistake."""
    share = runs_after / runs_before - (stopped / before.calls if before.calls else 0)

    def less(was: float | None, now: float | None) -> float:
        return max((was or 0) * share - (now or 0), 0)

    saved = Cost(
        calls=round(less(before.calls, after.calls)),
        tokens=round(less(before.tokens, after.tokens)) or None,
        seconds=round(less(before.seconds, after.seconds), 1) or None,
        dollars=round(less(before.dollars, after.dollars), 4) or None,
        interventions=round(less(before.interventions, after.interventions)),
    )
    return saved if saved.calls or saved.interventions or saved.dollars else None


def fell(before: Rate, after: Rate) -> bool:
    return after.of_runs > 0 and _rose(after, before)


def _clean_runs_needed(before: Rate) -> int | None:
    """How many runs in a row without the mistake would be more than luck."""
    luck = 1.0
    for runs in range(1, _MAX_RUNS_TO_WAIT + 1):
        luck *= 1 - before.runs / (before.of_runs + runs)
        if luck <= _ALARM_P:
            return runs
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

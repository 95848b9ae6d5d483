"""Gets a run that counts, whatever breaks on the way."""

from collections.abc import Callable, Sequence
from typing import Protocol

from woodshed.core import prices
from woodshed.core.attempts import Attempt, Ending
from woodshed.core.events import ModelCall, ToolCall
from woodshed.core.profiles import Profile
from woodshed.core.tasks import Task

TRIES = 3
"""Of one run, before a broken sandbox or model ends the whole job."""


class Practice(Protocol):
    """What proofs need of `practice.runner.Runner`. Threads share `run`."""

    def prepare(self, profile: Profile, tasks: Sequence[Task]) -> str | None:
        """Raises if the agent cannot work. Returns the login that its runs would spend on."""

    def run(
        self, profile: Profile, task: Task, *, max_steps: int | None = None, seed: int | None = None
    ) -> Attempt: ...


def with_retries(run: Callable[[], Attempt], wanted: Callable[[], bool]) -> tuple[Attempt, int]:
    """The last attempt, and how many broke before it. A usage limit is not tried again."""
    attempt, retries = run(), 0
    while attempt.ending is Ending.BROKEN and retries + 1 < TRIES and wanted():
        attempt, retries = run(), retries + 1
    return attempt, retries


def calls_of(attempt: Attempt) -> int:
    return sum(isinstance(event, ToolCall) for event in attempt.events)


def dollars_of(attempt: Attempt) -> float | None:
    """None unless every model that it used has a list price."""
    calls = (each for each in attempt.events if isinstance(each, ModelCall))
    priced = [prices.dollars(each.usage, each.model) for each in calls]
    return sum(filter(None, priced)) if priced and None not in priced else None


def tokens_of(attempt: Attempt) -> int | None:
    """None for an agent that reports no use of a model."""
    reported = any(isinstance(event, ModelCall) for event in attempt.events)
    return attempt.usage.fresh_tokens or (0 if reported else None)

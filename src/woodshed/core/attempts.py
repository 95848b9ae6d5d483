"""How one practice run went."""

from enum import StrEnum

from woodshed.core.events import Event, Usage
from woodshed.core.records import Record


class Ending(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    BROKEN = "broken"
    """The sandbox, the model or the task's own files failed. It counts neither way."""
    LIMITED = "limited"
    """A usage limit. It counts neither way, and the trial should pause."""


class Attempt(Record, frozen=True, kw_only=True):
    run: str
    task: str
    ending: Ending
    score: float | None = None
    """The check's reward. Passing takes 1."""
    events: tuple[Event, ...] = ()
    """Redacted."""
    usage: Usage = Usage()
    seconds: float = 0
    """The agent's time, without set-up and check."""
    detail: str = ""
    """The end of the check's output, or else what broke."""
    retry_after: float | None = None
    """Seconds until a usage limit lifts, where the provider said."""

    @property
    def passed(self) -> bool:
        return self.ending is Ending.PASSED

    @property
    def counts(self) -> bool:
        return self.ending in (Ending.PASSED, Ending.FAILED)

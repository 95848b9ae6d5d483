"""What a job's spending is reported to."""

from typing import Protocol


class Meter(Protocol):
    """Threads share one."""

    def admit(self, runs: int = 0) -> None:
        """Called before a practice run or a model call. Raises if a budget is spent."""

    def charge(self, tokens: int) -> None:
        """Called after it."""

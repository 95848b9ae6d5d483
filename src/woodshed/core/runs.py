"""A run, and the judgements passed on it."""

from datetime import datetime
from enum import StrEnum

import msgspec

from woodshed.core.records import Record, fingerprint


class Outcome(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"


class Judge(StrEnum):
    CHECK = "check"
    PERSON = "person"
    MODEL = "model"


class Feedback(Record, frozen=True, kw_only=True):
    id: str
    judge: Judge
    name: str
    """What judged: `test`, `lint`, `types`, `build`, `statement`, `rating`, `dismissal`…"""
    score: float | None
    """From 0 to 1. A comment alone has none."""
    raw: str
    at: datetime | None = None
    run: str | None = None
    event: str | None = None
    finding: str | None = None
    comment: str | None = None
    author: str | None = None


class ToolTally(Record, frozen=True, kw_only=True):
    calls: int = 0
    succeeded: int = 0
    failed: int = 0
    tokens: int | None = None
    """Fresh tokens of the responses that called the tool, shared among their calls."""


class Tally(Record, frozen=True, kw_only=True):
    """Counts of what clients reported. Failed calls include rejected ones."""

    tool_calls: int = 0
    failed_calls: int = 0
    rejected_calls: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    tools: dict[str, ToolTally] = msgspec.field(default_factory=dict)
    errors: dict[str, int] = msgspec.field(default_factory=dict)


class Run(Record, frozen=True, kw_only=True):
    """One agent working once. A source fills the fields down to `context`; observe, the rest."""

    id: str
    source: str
    native_id: str
    parent: str | None = None
    """For a subagent, the run that started it."""
    folder: str | None = None
    remote: str | None = None
    remote_hint: str | None = None
    """A repository that the run only mentioned. Used when its folder tells nothing."""
    transcript: str | None = None
    url: str | None = None
    practice: bool = False
    context: dict[str, str] = msgspec.field(default_factory=dict)

    project: str = ""
    user: str | None = None
    title: str | None = None
    model: str | None = None
    started_at: datetime | None = None
    ended_at: datetime | None = None
    outcome: Outcome | None = None
    tally: Tally = Tally()

    @property
    def root(self) -> str:
        """The run that this one counts as: a subagent is not a second witness."""
        return self.parent or self.id


def run_id(source: str, native_id: str) -> str:
    return fingerprint("run", source, native_id)

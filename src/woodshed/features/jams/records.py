"""Several agents try one task: the jam, its submissions, their reviews and their ranking."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import Meta

from woodshed.core.records import Record
from woodshed.core.runs import Judge
from woodshed.core.settings import Section

_Weight = Annotated[float, Meta(ge=0, le=1e6)]
_Par = Annotated[float, Meta(gt=0, le=1e12)]


class Weights(Section, frozen=True, kw_only=True):
    approvals: _Weight = 4
    duration: _Weight = 1
    tool_calls: _Weight = 3
    tokens: _Weight = 2

    def __post_init__(self) -> None:
        if not any(msgspec.structs.astuple(self)):
            raise ValueError("at least one weight must be above 0")


class Par(Section, frozen=True, kw_only=True):
    """What an ordinary solution takes. It scores 0.5."""

    approvals: _Par = 1
    duration: _Par = 60
    tool_calls: _Par = 5
    tokens: _Par = 10_000


class Scoring(Section, frozen=True, kw_only=True):
    weights: Weights = Weights()
    par: Par = Par()
    max_score: Annotated[float, Meta(ge=0, le=1)] = 0.75
    """A submission that scores more is not published."""
    review_quota: Annotated[int, Meta(ge=0, le=100)] = 1
    """The reviews that an author writes for each publication."""
    hint: str = ""


class Taught(Section, frozen=True, kw_only=True):
    request: str
    solution: str


class Template(Section, frozen=True, kw_only=True, omit_defaults=True):
    """A profile that the jam's first run makes. From then on only `apply` changes it."""

    name: str
    agent: str
    model: str | None = None
    like: str | None = None
    lessons: tuple[str, ...] = ()
    examples: tuple[Taught, ...] = ()


class Jam(Record, frozen=True, kw_only=True):
    id: str
    """Changes with the task, since runs of different tasks cannot be ranked together."""
    name: str
    project: str
    goal: str
    checks: tuple[str, ...]
    """Their names."""
    task_digest: str
    scoring: Scoring
    roster: tuple[str | Template, ...]
    rounds: int
    path: str
    checksum: str
    """The SHA-256 of the file, as last read."""
    created_at: datetime
    solution: str | None = None

    @property
    def players(self) -> list[str]:
        return [each if isinstance(each, str) else each.name for each in self.roster]


class SubmissionStatus(StrEnum):
    PENDING_REVIEW = "PENDING_REVIEW"
    PUBLISHED = "PUBLISHED"
    CURRENT_BEST = "CURRENT_BEST"
    REJECTED = "REJECTED"
    """By a person."""
    FAILED = "FAILED"


class Effort(Record, frozen=True, kw_only=True):
    """What the score weighs. Unknown is None."""

    approvals: int
    duration: float | None
    """In seconds."""
    tool_calls: int
    tokens: int | None
    """Without cache reads."""


class Submission(Record, frozen=True, kw_only=True):
    id: str
    jam: str
    checksum: str
    profile: str
    version: int
    agent: str
    run: str
    """Holds the transcript."""
    digest: str
    """Of the transcript."""
    created_at: datetime
    passed: bool
    effort: Effort
    score: float
    status: SubmissionStatus
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    tools: dict[str, int] = msgspec.field(default_factory=dict)
    failed_calls: int = 0
    approach: tuple[str, ...] = ()
    """The steps that changed something and worked: commands, and `# edit PATH`."""
    diff: str = ""
    check_output: str = ""
    attached: bool = False
    challenges: str | None = None
    """The champion that it set out to beat."""
    reviews_spent: int | None = None
    """What its publication took of its author's reviews. None until it is published."""


class ReviewVerdict(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"


class Review(Record, frozen=True, kw_only=True):
    id: str
    jam: str
    submission: str
    reviewer: str
    """A profile, or a person."""
    judge: Judge
    verdict: ReviewVerdict
    notes: str
    created_at: datetime


class Standing(Record, frozen=True, kw_only=True):
    """One line of a leaderboard."""

    profile: str
    score: float
    status: SubmissionStatus
    badges: tuple[str, ...]
    rank: int
    submission: str
    run: str
    effort: Effort
    delta: float
    """The score, less the champion's. Without a champion, less the best."""
    waits_for: str | None = None
    within_noise: bool | None = None
    """On the first line: whether its profile's lead over the next could be luck."""
    note: str | None = None


class Growth(Record, frozen=True, kw_only=True):
    """How one version of a profile did in one jam."""

    jam: str
    version: int
    runs: int
    passed: int
    best_score: float | None
    change: float | None = None
    """The best score, less that of the last version that passed."""


class Insight(Record, frozen=True, kw_only=True):
    """One profile's record over all of a project's jams."""

    profile: str
    jams: int
    runs: int
    passed: int
    titles: int
    """The jams of which it is the champion."""
    reviews: int
    weakest: str | None
    """The jam in which it fails most often."""


class Ledger(Record, frozen=True, kw_only=True):
    """A jam with all that was entered for it, oldest first."""

    jam: Jam
    submissions: tuple[Submission, ...] = ()
    reviews: tuple[Review, ...] = ()

    @property
    def champion(self) -> Submission | None:
        best = (e for e in self.submissions if e.status is SubmissionStatus.CURRENT_BEST)
        return next(best, None)


class JamResult(Record, frozen=True, kw_only=True):
    """What one `jam run`, review or attachment led to."""

    jam: Jam
    submissions: tuple[Submission, ...] = ()
    reviews: tuple[Review, ...] = ()
    leaderboard: tuple[Standing, ...] = ()
    new_champion: str | None = None
    finding: str | None = None
    proposals: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    """Why runs did not count: the sandbox, the client or the model's server failed."""
    notes: tuple[str, ...] = ()

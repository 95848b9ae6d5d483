"""What one run of a recipe leaves behind: decisions, learning curves and proposals."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import msgspec

from woodshed.core.proposals import Checks, Proof
from woodshed.core.records import Record
from woodshed.core.training import Trained


class Method(StrEnum):
    LORA = "lora"
    """An adapter."""
    PROMPT = "prompt"
    """A lesson."""
    RAG = "rag"
    """Examples, retrieved for similar requests."""


class Teaching(Record, frozen=True, kw_only=True):
    """A decision on whether and how to train one role, and what came of it."""

    role: str
    domain: str
    by: str
    """The role that decided, or `recipe` where a step gave the numbers."""
    at: datetime
    message: int
    train: bool
    reasoning: str
    method: Method = Method.LORA
    learning_rate: float | None = None
    epochs: int | None = None
    selected: tuple[str, ...] = ()
    """Ids of interactions."""
    bounded: tuple[str, ...] = ()
    """What the teacher asked for and did not get."""
    votes: dict[str, bool] = msgspec.field(default_factory=dict)
    done: bool = False
    trained: Trained | None = None
    error: str | None = None


class Point(Record, frozen=True, kw_only=True):
    """Of a learning curve."""

    examples: int
    """How many the role had been taught."""
    score: float


class Agreement(Record, frozen=True, kw_only=True):
    """How a judge did on pairs that an executable check could tell apart."""

    judge: str
    model: str
    pairs: int = 0
    agreed: int = 0


class Proposed(Record, frozen=True, kw_only=True):
    id: str
    kind: str
    evidence: Proof
    regression: Checks
    refusal: str | None = None
    """Why the gate would not let it be approved."""
    folder: str | None = None
    """Of an adapter."""


class RoleResult(Record, frozen=True, kw_only=True):
    role: str
    profile: str
    model: str
    domain: str
    threshold: int
    method: Method | None = None
    """Of the latest teaching that was carried out."""
    reasoning: str = ""
    before: float | None = None
    after: float | None = None
    baseline: float | None = None
    """The held-out score of the best plain rule, which takes no model."""
    baseline_rule: str = ""
    held_out: int = 0
    curve: tuple[Point, ...] = ()
    proposals: tuple[Proposed, ...] = ()

    @property
    def standing(self) -> str:
        """What its held-out scores come to, in a few words."""
        if self.before is None or self.after is None:
            return "not examined"
        if self.after <= self.before:
            return "did not learn"
        if self.baseline is None:
            return "gained, with no baseline to beat"
        beats = self.after > self.baseline
        return "beats its baseline" if beats else "no better than its baseline"


class RecipeRun(Record, frozen=True, kw_only=True):
    id: str
    recipe: str
    project: str
    seed: int
    started_at: datetime
    ended_at: datetime | None = None
    messages: int = 0
    roles: tuple[RoleResult, ...] = ()
    """Those that learn."""
    teachings: tuple[Teaching, ...] = ()
    judges: tuple[Agreement, ...] = ()
    files: dict[str, str] = msgspec.field(default_factory=dict)
    """What steps wrote for people to look at, by title."""
    definition: dict[str, Any] = msgspec.field(default_factory=dict)
    """The recipe as it ran, so that its proposals can be proved again."""

"""What a recipe file holds. Its keys are in camelCase."""

from enum import StrEnum
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from woodshed.core.records import Record
from woodshed.core.tasks import Split
from woodshed.features.recipes.interactions import DEFAULT_THRESHOLD
from woodshed.features.recipes.records import Method
from woodshed.features.recipes.templates import as_text, fill

Positive = Annotated[int, Meta(ge=1)]
Rate = Annotated[float, Meta(ge=1e-6, le=0.1)]
Epochs = Annotated[int, Meta(ge=1, le=100)]
Share = Annotated[float, Meta(ge=0, le=1)]

DEFAULT_DOMAIN = "conversation"


class Part(Record, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    """A key that we do not know is a mistake."""


class RoleType(StrEnum):
    STUDENT = "student"
    TEACHER = "teacher"
    PEER = "peer"
    VALIDATOR = "validator"
    STATIC = "static"


class Coordination(StrEnum):
    COLLABORATIVE = "collaborative"
    COMPETITIVE = "competitive"
    HIERARCHICAL = "hierarchical"


class Rule(StrEnum):
    CONSENSUS = "consensus"
    TEACHER_LED = "teacher-led"
    DEMOCRATIC = "democratic"


class Timing(StrEnum):
    IMMEDIATE = "immediate"
    BATCH = "batch"
    END = "end-of-recipe"


class Step(Part, frozen=True, kw_only=True):
    command: str
    params: dict[str, Any] = msgspec.field(default_factory=dict)
    assigned_role: str | None = None
    output_to: str | None = None
    condition: str | bool | None = None
    on_error: Literal["fail", "skip"] = "fail"
    description: str = ""


class Role(Part, frozen=True, kw_only=True):
    type: RoleType
    learns: bool | None = None
    teaches: bool | None = None
    learning_domain: str = DEFAULT_DOMAIN
    model: str | None = None
    profile: str | None = None
    instructions: str = ""
    """Its system prompt."""
    shots: tuple[tuple[str, str], ...] = ()
    """Requests with replies, shown before each request."""
    max_tokens: Positive = 256
    prompt: str = "{{exercise.prompt}}"
    reference: str = "{{exercise.reference}}"
    alternatives: tuple[str, ...] = ()
    """More replies to try as a correction, where the reference fails the check."""
    baselines: dict[str, dict[str, str]] = msgspec.field(default_factory=dict)
    """Plain rules to score beside it, by name: the reply for the first text that a request has."""
    check: tuple[Step, ...] = ()
    """Steps that score `reply`. Teachers learn of the result."""
    exam: tuple[Step, ...] = ()
    """Steps that score held-out exercises in place of `check`, which nobody learns from."""
    pass_mark: Share = 1.0

    @property
    def is_learner(self) -> bool:
        usual = self.type in (RoleType.STUDENT, RoleType.PEER)
        return usual if self.learns is None else self.learns

    @property
    def is_teaching(self) -> bool:
        """Whether it corrects others, and has a say in their training."""
        usual = self.type in (RoleType.TEACHER, RoleType.PEER)
        return usual if self.teaches is None else self.teaches

    @property
    def is_judge(self) -> bool:
        return self.is_teaching or self.type not in (RoleType.STUDENT, RoleType.STATIC)

    def asked(self, exercise: "Exercise") -> str:
        if exercise.patterns:
            return exercise.prompt
        return as_text(fill(self.prompt, {"exercise": exercise.variable}))

    def answer(self, exercise: "Exercise") -> str:
        return as_text(fill(self.reference, {"exercise": exercise.variable}))


class LearningDynamics(Part, frozen=True, kw_only=True):
    orchestrator: str | None = None
    teaching_style: str = ""
    feedback_timing: Timing = Timing.IMMEDIATE
    adaptive_difficulty: bool = False


class TeamDynamics(Part, frozen=True, kw_only=True):
    roles: dict[str, Role] = msgspec.field(default_factory=dict)
    coordination_pattern: Coordination = Coordination.COLLABORATIVE
    decision_making: Rule = Rule.TEACHER_LED
    learning_dynamics: LearningDynamics = LearningDynamics()


class Training(Part, frozen=True, kw_only=True):
    """The bounds within which a teacher decides."""

    methods: Annotated[tuple[Method, ...], Meta(min_length=1)] = tuple(Method)
    hosted_methods: tuple[Literal["prompt", "rag"], ...] = ()
    """For a role whose model allows none of `methods`."""
    learning_rate: tuple[Rate, Rate] = (3e-4, 1e-3)
    epochs: tuple[Epochs, Epochs] = (2, 5)
    rank: Annotated[int, Meta(ge=1, le=256)] = 8
    batch_size: Annotated[int, Meta(ge=1, le=256)] = 2
    general: Annotated[float, Meta(ge=0, le=10)] = 0.5
    """General examples for each of the role's own."""
    thresholds: dict[str, Positive] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        if any(low > high for low, high in (self.learning_rate, self.epochs)):
            raise ValueError("Expected bounds as [lowest, highest]")

    def threshold(self, domain: str) -> int:
        return self.thresholds.get(domain, DEFAULT_THRESHOLD)


class Exercise(Part, frozen=True, kw_only=True):
    id: str = ""
    split: Split = Split.PRACTICE
    prompt: str = ""
    reference: str = ""
    expect: str | tuple[str, ...] = ()
    """Regular expressions that a good reply matches. With any, `prompt` is asked as it is."""
    difficulty: int = 1
    data: dict[str, Any] = msgspec.field(default_factory=dict)
    """More for templates to read, as `{{exercise.NAME}}`."""

    @property
    def patterns(self) -> tuple[str, ...]:
        return (self.expect,) if isinstance(self.expect, str) else self.expect

    @property
    def variable(self) -> dict[str, Any]:
        own = {"id": self.id, "prompt": self.prompt, "reference": self.reference}
        return {**self.data, **own, "difficulty": self.difficulty}


class Recipe(Part, frozen=True, kw_only=True):
    unique_id: str = ""
    name: str = ""
    description: str = ""
    pipeline: Annotated[tuple[Step, ...], Meta(min_length=1)]
    rag_template: dict[str, Any] = msgspec.field(default_factory=dict)
    strategy: dict[str, Any] = msgspec.field(default_factory=dict)
    team_dynamics: TeamDynamics = TeamDynamics()
    training: Training = Training()
    round: Positive = 1
    """How many exercises go through the pipeline side by side, so that replies are batched."""
    exercises: tuple[Exercise, ...] = ()

    @property
    def roles(self) -> dict[str, Role]:
        return self.team_dynamics.roles

    @property
    def orchestrator(self) -> str | None:
        """The named one, else the first teacher, else the first role that teaches."""
        teaching = [name for name, role in self.roles.items() if role.is_teaching]
        teaching.sort(key=lambda name: self.roles[name].type is not RoleType.TEACHER)
        return self.team_dynamics.learning_dynamics.orchestrator or next(iter(teaching), None)

    def split(self, split: Split) -> list[Exercise]:
        return [each for each in self.exercises if each.split is split]

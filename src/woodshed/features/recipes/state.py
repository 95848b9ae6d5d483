"""The state of a recipe while it runs: what every step is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from msgspec.structs import replace

from woodshed.core.components import Example
from woodshed.core.errors import WoodshedError
from woodshed.core.examples import most_alike
from woodshed.core.machine import Machine
from woodshed.core.models import Model, Turn
from woodshed.core.profiles import Profile
from woodshed.core.records import fingerprint
from woodshed.core.sandboxes import Sandbox
from woodshed.core.training import Trainer, TrainingError, TrainingStep
from woodshed.features.recipes.format import Exercise, Recipe, Role
from woodshed.features.recipes.records import Method, Point, RecipeRun, RoleResult, Teaching
from woodshed.features.recipes.tables import recipe_runs
from woodshed.integrations.models.adapters import adapted, base_of
from woodshed.integrations.sandboxes.choice import find_sandbox
from woodshed.store.database import Store

USER = "user"


@dataclass(frozen=True)
class Post:
    author: str
    text: str


class Audience(Protocol):
    """Follows a run as it goes."""

    def note(self, text: str) -> None: ...

    def posted(self, post: Post) -> None: ...

    def decided(self, teaching: Teaching) -> None: ...

    def trained(self, role: str, step: TrainingStep) -> None: ...

    def examined(self, role: str, point: Point) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Services:
    """All that a run takes from outside its recipe."""

    store: Store
    machine: Machine
    open_model: Callable[[str], Model]
    find_trainer: Callable[[], Trainer]
    audience: Audience
    reserved: Sequence[str] = ()
    """Requests of the repository's held-out and regression tasks, which nothing may learn."""


@dataclass(kw_only=True)
class Member:
    """A role, and who plays it."""

    name: str
    role: Role
    model: str
    live: Profile
    candidate: Profile
    """The live profile, with what this run has taught it. Only `apply` makes any of it live."""

    def prompt(self, turns: Sequence[Turn], profile: Profile | None = None) -> tuple[Turn, ...]:
        """Adds its lessons and the examples most like the request to a bare prompt."""
        profile = profile or self.candidate
        lessons = [f"- {each.text}" for each in profile.lessons]
        system = "\n".join(filter(None, [*(e.text for e in turns if e.role == "system"), *lessons]))
        solved = [
            (each.request, each.solution)
            for example in profile.components
            if isinstance(example, Example)
            for each in example.solved
        ]
        shown = (*self.role.shots, *reversed(most_alike(turns[-1].text, solved)))
        return (
            *([Turn(role="system", text=system)] if system else []),
            *(
                turn
                for request, reply in shown
                for turn in (Turn(text=request), Turn(role="assistant", text=reply))
            ),
            *(each for each in turns if each.role != "system"),
        )

    def bare(self, request: str, history: Sequence[Turn] = ()) -> tuple[Turn, ...]:
        """What it is asked, without what it has been taught. Examples are kept in this form."""
        system = [Turn(role="system", text=self.role.instructions)] * bool(self.role.instructions)
        return (*system, *history, Turn(text=request))


@dataclass(kw_only=True)
class Exchange:
    """One message on its way through the pipeline."""

    number: int
    exercise: Exercise
    history: Sequence[Post] = ()
    """The conversation before it. An exercise has none."""
    context: Sequence[Post] = ()
    """As much of that as `rag/build` has let in."""
    variables: dict[str, Any] = field(default_factory=dict)
    posts: list[Post] = field(default_factory=list)
    replies: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each role's latest result of `ai/generate`, the latest role last."""
    captured: dict[str, str] = field(default_factory=dict)
    """The id of each role's latest interaction."""
    observations: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    """By observer and observed role."""
    scores: dict[str, float] = field(default_factory=dict)
    """The quality of each interaction. Adaptive difficulty follows it."""

    @property
    def speaker(self) -> str | None:
        return next(reversed(self.replies), None)


@dataclass(kw_only=True)
class RecipeState:
    recipe: Recipe
    services: Services
    members: dict[str, Member]
    run: RecipeRun
    held: set[str] = field(default_factory=set)
    """Interactions whose feedback has not been let go yet, so that nothing learns from them."""
    decided: dict[tuple[str, str], Teaching] = field(default_factory=dict)
    """By role and domain: decisions to train that have not been carried out."""
    answers: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    """By role and profile digest, then by exercise: the reply in an exam, and its mark."""
    endings: dict[str, Callable[[], None]] = field(default_factory=dict)
    """What steps want done once the last exam is over, by a name of their own."""

    @property
    def learners(self) -> list[Member]:
        return [each for each in self.members.values() if each.role.is_learner]

    @cached_property
    def sandbox(self) -> Sandbox:
        return find_sandbox(self.services.machine)

    @property
    def folder(self) -> Path:
        """For the files of this run. It may not exist yet."""
        return self.services.store.folder / "recipes" / self.run.id

    def member(self, name: str | None = None) -> Member:
        """By role or profile. Without a name, the first learner, or else the first role."""
        if name is None:
            return next(iter(self.learners or self.members.values()))
        found = (each for each in self.members.values() if each.live.name == name)
        if member := self.members.get(name) or next(found, None):
            return member
        raise WoodshedError(f"There is no role `{name}`. There are: {', '.join(self.members)}.")

    def model(self, member: Member, profile: Profile | None = None) -> Model:
        """With the adapter of its candidate, or of `profile`."""
        data = self.services.store.folder
        return self.services.open_model(adapted(member.model, profile or member.candidate, data))

    def methods(self, member: Member) -> list[Method]:
        """Those of the recipe that this role's model allows: only local weights can be trained."""
        allowed = self.recipe.training.methods
        usable = [each for each in allowed if each is not Method.LORA or base_of(member.model)]
        usable = usable or list(map(Method, self.recipe.training.hosted_methods))
        if not usable:
            raise TrainingError(
                f"Training is unavailable for {member.name}: {member.model} is not a local model. "
                "Add `hostedMethods: [rag]` under `training`."
            )
        return usable

    def seed(self, *about: object) -> int:
        return int(fingerprint(self.run.seed, about, length=6), 16)

    def result(self, member: Member) -> RoleResult:
        return next(each for each in self.run.roles if each.role == member.name)

    def update(self, member: Member, verb: str, **changes: Any) -> None:
        changed = replace(self.result(member), **changes)
        roles = tuple(changed if each.role == member.name else each for each in self.run.roles)
        self.save(verb, roles=roles)

    def save(self, verb: str, **changes: Any) -> None:
        self.run = replace(self.run, **changes)
        with self.services.store.write() as db:
            recipe_runs.put(db, self.run, self.services.machine.user, verb)

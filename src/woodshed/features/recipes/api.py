"""Recipes, as the API offers them."""

import builtins
import dataclasses
import secrets
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path

import msgspec
from filelock import Timeout
from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.models import configured_model, job_budget, open_model
from woodshed.core import gate
from woodshed.core.components.adapter import Adapter
from woodshed.core.errors import RefusedError, UsageError, WoodshedError
from woodshed.core.models import Budget, Model
from woodshed.core.proposals import Checks, Choice, Decision, Proposal
from woodshed.core.records import Record, now
from woodshed.core.tasks import Split
from woodshed.core.training import TrainingStep
from woodshed.core.trials import Metric
from woodshed.features.recipes import engine, loading, team
from woodshed.features.recipes.commands import commands
from woodshed.features.recipes.exams import Examiner
from woodshed.features.recipes.format import Recipe
from woodshed.features.recipes.proposing import propose
from woodshed.features.recipes.records import (
    Method,
    Point,
    Proposed,
    RecipeRun,
    RoleResult,
    Teaching,
)
from woodshed.features.recipes.state import Audience, Member, Post, RecipeState, Services
from woodshed.features.recipes.tables import recipe_runs
from woodshed.features.trials.api import Trials
from woodshed.features.trials.terms import Terms
from woodshed.integrations.models import adapters
from woodshed.integrations.trainers.choice import find_trainer
from woodshed.store import proposals


class Listed(Record, frozen=True, kw_only=True):
    name: str
    path: str
    description: str = ""
    roles: tuple[str, ...] = ()
    error: str | None = None


class Silence:
    """An audience that shows nothing. Subclass it to follow part of a run."""

    def note(self, text: str) -> None: ...

    def posted(self, post: Post) -> None: ...

    def decided(self, teaching: Teaching) -> None: ...

    def trained(self, role: str, step: TrainingStep) -> None: ...

    def examined(self, role: str, point: Point) -> None: ...


class Recipes:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[Listed]:
        """The bundled ones and the repository's, each validated."""
        found = []
        for name, path in loading.recipe_files(self._context.root).items():
            listed = Listed(name=name, path=str(path))
            try:
                recipe = loading.load_recipe(path)
                about = recipe.description or recipe.name
                found.append(replace(listed, description=about, roles=tuple(recipe.roles)))
            except WoodshedError as error:
                found.append(replace(listed, error=str(error)))
        return found

    def load(self, name: str | Path) -> Recipe:
        """By name, `uniqueId` or path. Raises with every mistake that it can find."""
        context = self._context
        return loading.load_recipe(
            loading.find_recipe(str(name), context.root, context.machine.cwd)
        )

    def runs(self) -> builtins.list[RecipeRun]:
        """Oldest first, with their learning curves. One that has not ended has no `ended_at`."""
        scope = self._context.scope() and self._context.projects()
        with self._context.store.read() as db:
            return recipe_runs.everything(db, scope)

    def run(
        self,
        recipe: str | Path | Recipe,
        *,
        seed: int | None = None,
        models: Mapping[str, str] | None = None,
        chat: Iterable[str] | None = None,
        audience: Audience | None = None,
    ) -> RecipeRun:
        """Plays the recipe's exercises, or the messages of `chat`. Nothing goes live.

        What each role has learned becomes a proposal, and is tried on the held-out and regression
        exercises. `models` is by role, with "*" for all.
        """
        context, audience = self._context, audience or Silence()
        recipe = recipe if isinstance(recipe, Recipe) else self.load(recipe)
        if chat is None and not recipe.exercises:
            audience.note("The recipe has no exercises, so it gets those of general-chat.")
            recipe = loading.with_bundled_exercises(recipe)
        if chat is None and not recipe.split(Split.PRACTICE):
            raise UsageError(f"{recipe.name} has no practice exercises. Add some, or use --chat.")
        run = RecipeRun(
            id=secrets.token_hex(6),
            recipe=recipe.unique_id,
            project=context.projects()[0],
            seed=secrets.randbelow(2**31) if seed is None else seed,
            started_at=now(),
            definition=msgspec.to_builtins(recipe),
        )
        named = team.models_of(recipe, models or {}, configured_model(context))
        try:
            held = context.store.lock(f"recipe-{team.stem(recipe)}").acquire(blocking=False)
        except Timeout:
            raise RefusedError(f"Another process is running {recipe.name} right now.") from None
        with held:
            state = _new_state(context, recipe, run, named, audience)
            _begin(state)
            engine.play(state, chat)
            for member in state.learners:
                _put_to_the_gate(context, state, member)
            state.save("ended", ended_at=now())
        return state.run


def own_trials(
    context: Context, run: RecipeRun, proposal_id: str, asked: Terms
) -> tuple[Trials, Terms]:
    """For proving a recipe's proposal again, on the exercises that the recipe had."""
    recipe = msgspec.convert(run.definition, Recipe)
    role = next(each for each in run.roles if proposal_id in (p.id for p in each.proposals))
    played = {each.role: each.model for each in run.roles}
    named = team.models_of(recipe, played, configured_model(context))
    state = _new_state(context, recipe, run, named, Silence())
    trials, terms = _trials(context, state, state.members[role.role])
    budget = min(filter(None, (asked.max_runs, terms.max_runs)), default=None)
    seed = terms.seed if asked.seed is None else asked.seed
    return trials, dataclasses.replace(terms, max_runs=budget, seed=seed)


def _new_state(
    context: Context, recipe: Recipe, run: RecipeRun, named: Mapping[str, str], audience: Audience
) -> RecipeState:
    paid = job_budget(context)

    def opened(name: str) -> Model:
        budget = Budget() if adapters.base_of(name) else paid  # Local calls cost nothing.
        return open_model(context, name, purpose="recipe", subject=run.id, budget=budget)

    for name in named.values():
        opened(name)
    judging = (each for each in context.library.checked() if each.split is not Split.PRACTICE)
    services = Services(
        store=context.store,
        machine=context.machine,
        open_model=opened,
        find_trainer=lambda: find_trainer(context.machine.environment),
        audience=audience,
        reserved=[each.instruction for each in judging],
    )
    with context.store.write() as db:
        members = team.members_of(db, recipe, named, context.machine.user)
    return RecipeState(recipe=recipe, services=services, members=members, run=run)


def _begin(state: RecipeState) -> None:
    """Whatever is missing stops the run now, before any model has worked."""
    recipe = state.recipe
    checks = (step for role in recipe.roles.values() for step in (*role.check, *role.exam))
    used = [commands()[step.command] for step in (*recipe.pipeline, *checks)]
    for command in used:
        command.prepare(state)
    if any(command.trains or command.decides for command in used):
        methods = {each for member in state.learners for each in state.methods(member)}
        if Method.LORA in methods:
            state.services.find_trainer()
    roles = tuple(
        RoleResult(
            role=member.name,
            profile=member.live.name,
            model=member.model,
            domain=member.role.learning_domain,
            threshold=recipe.training.threshold(member.role.learning_domain),
            held_out=len(recipe.split(Split.HELD_OUT)),
        )
        for member in state.learners
    )
    state.save("begun", roles=roles)


def _trials(context: Context, state: RecipeState, member: Member) -> tuple[Trials, Terms]:
    examiner = Examiner(state, member)
    held_out = examiner.tasks(Split.HELD_OUT)
    terms = Terms(
        tasks=held_out,
        regression_tasks=examiner.tasks(Split.REGRESSION),
        max_runs=2 * len(held_out),  # Replies are greedy: a second run would repeat the first.
        metric=Metric.SUCCESS,
        seed=state.run.seed,
        parallel=1,
    )
    return Trials(context, lambda *_: nullcontext(examiner)), terms


def _put_to_the_gate(context: Context, state: RecipeState, member: Member) -> None:
    def record(filed: Iterable[Proposal]) -> None:
        with context.store.read() as db:
            latest = [proposals.find(db, each.id) for each in filed]
        shown = tuple(_proposed(context, each) for each in latest)
        state.update(member, "proposed", proposals=shown)

    filed = propose(state, member)
    record(filed)
    trials, terms = _trials(context, state, member)
    for proposal in (each for each in filed if each.checks is not Checks.FAILED):
        state.services.audience.note(f"Trying the {proposal.change.kind} of {member.name}.")
        if len(terms.tasks or ()) > 1:
            trials.prove(proposal.id, terms)
        if trials.last_replay(proposal.id) is None:
            trials.replay(proposal.id, terms)
    record(filed)


def _proposed(context: Context, proposal: Proposal) -> Proposed:
    approval = Decision(choice=Choice.APPROVE, by="", at=now(), digest=proposal.digest)
    refusal, added = None, proposal.change.add
    try:
        gate.check_approval(proposal, approval)
    except RefusedError as error:
        refusal = str(error)
    kept = context.store.folder / adapters.FOLDER
    return Proposed(
        id=proposal.id,
        kind=proposal.change.kind,
        evidence=proposal.evidence,
        regression=proposal.regression,
        refusal=refusal,
        folder=str(kept / added.folder) if isinstance(added, Adapter) else None,
    )

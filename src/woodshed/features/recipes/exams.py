"""Measures a role on exercises that nothing learns from: for its curve, and for the gate."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from woodshed.core.attempts import Attempt, Ending
from woodshed.core.errors import WoodshedError
from woodshed.core.events import Actor, Message, event_id
from woodshed.core.excerpts import safe_event
from woodshed.core.profiles import Profile
from woodshed.core.records import now
from woodshed.core.runs import Run, run_id
from woodshed.core.tasks import File, Split, Task
from woodshed.features.recipes.checks import Mark, mark
from woodshed.features.recipes.format import Exercise
from woodshed.features.recipes.records import Point
from woodshed.features.recipes.state import Member, RecipeState
from woodshed.practice.saving import keep_run

Answer = tuple[str, Mark]


def sit(
    state: RecipeState, member: Member, profile: Profile, exercises: Sequence[Exercise]
) -> list[Answer]:
    """Replies are greedy, so each profile answers each exercise once in a run."""
    known = state.answers.setdefault((member.name, profile.digest), {})
    if missing := [each for each in exercises if each.id not in known]:
        model, role = state.model(member, profile), member.role
        prompts = (member.prompt(member.bare(role.asked(each)), profile) for each in missing)
        texts = model.write_all(
            [model.request(each, max_tokens=role.max_tokens) for each in prompts]
        )
        marks = mark(state, member, list(zip(missing, texts, strict=True)), profile.digest)
        for exercise, text, given in zip(missing, texts, marks, strict=True):
            known[exercise.id] = (text, given)
    return [known[each.id] for each in exercises]


def examine(state: RecipeState, member: Member) -> None:
    """Adds a point to the role's learning curve."""
    exercises = state.recipe.split(Split.HELD_OUT)
    if not exercises:
        return
    answers = sit(state, member, member.candidate, exercises)
    score = round(fmean(given.score for _, given in answers), 4)
    taught = (each for each in state.run.teachings if each.role == member.name and each.done)
    point = Point(examples=len({key for each in taught for key in each.selected}), score=score)
    curve = (*state.result(member).curve, point)
    state.update(member, "examined", curve=curve, before=curve[0].score, after=score)
    state.services.audience.examined(member.name, point)


@dataclass
class Examiner:
    """Stands in for the practice runner, so that trials can judge a role on its exercises."""

    state: RecipeState
    member: Member
    _exercises: dict[str, Exercise] = field(default_factory=dict)

    def tasks(self, split: Split) -> list[Task]:
        role, tasks = self.member.role, []
        for exercise in self.state.recipe.split(split):
            check = repr((exercise.patterns, exercise.data, role.exam or role.check)).encode()
            tests = (File(path="check", content=check),)
            task = Task(id=exercise.id, instruction=role.asked(exercise), tests=tests, split=split)
            self._exercises[task.id] = exercise
            tasks.append(task)
        return tasks

    def prepare(self, profile: Profile, tasks: Sequence[Task]) -> None:
        sit(self.state, self.member, profile, [self._exercises[each.id] for each in tasks])

    def run(
        self, profile: Profile, task: Task, *, max_steps: int | None = None, seed: int | None = None
    ) -> Attempt:
        native_id = secrets.token_hex(16)
        key = run_id("recipe", native_id)
        try:
            [(text, given)] = sit(self.state, self.member, profile, [self._exercises[task.id]])
        except WoodshedError as error:
            return Attempt(run=key, task=task.id, ending=Ending.BROKEN, detail=str(error))
        events = tuple(
            safe_event(
                Message(id=event_id("message", by, key), run=key, at=now(), actor=by, text=said)
            )
            for by, said in ((Actor.USER, task.instruction), (Actor.AGENT, text))
        )
        ending = Ending.PASSED if given.score >= self.member.role.pass_mark else Ending.FAILED
        attempt = Attempt(
            run=key,
            task=task.id,
            ending=ending,
            score=given.score,
            events=events,
            detail=given.detail,
        )
        run = Run(
            id=key,
            source="recipe",
            native_id=native_id,
            practice=True,
            context={"task": task.id, "profile": profile.name, "digest": profile.digest},
            project=self.state.run.project,
            user=self.state.services.machine.user,
        )
        keep_run(self.state.services.store, run, attempt)
        return attempt

"""Runs a recipe: examines the learners, plays the messages, and lets go of held feedback."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from woodshed.core.runs import Judge
from woodshed.recipes import baselines, buffer, exams, learning
from woodshed.recipes.commands import commands
from woodshed.recipes.dynamics import Syllabus
from woodshed.recipes.format import Exercise, Timing
from woodshed.recipes.pipeline import perform
from woodshed.recipes.rehearsal import USER, Post, Rehearsal, Scene

_VERDICTS = {"/good": 1.0, "/bad": 0.0, "/fix": 0.0}


def rehearse(rehearsal: Rehearsal, chat: Iterable[str] | None = None) -> None:
    """Plays the practice exercises or, in their place, a person's messages."""
    for member in rehearsal.learners:
        exams.examine(rehearsal, member)
        learning.resume(rehearsal, member)
    if chat is None:
        _practise(rehearsal)
    else:
        _converse(rehearsal, chat)
    if rehearsal.recipe.team_dynamics.learning_dynamics.feedback_timing is not Timing.IMMEDIATE:
        _catch_up(rehearsal)
    for member in rehearsal.learners:
        baselines.measure(rehearsal, member)
    for ending in rehearsal.endings.values():
        ending()


def _practise(rehearsal: Rehearsal) -> None:
    syllabus = Syllabus(rehearsal.recipe, rehearsal.run.seed)
    while exercises := syllabus.deal(rehearsal.recipe.round):
        scenes = _play(rehearsal, exercises)
        syllabus.note([score for scene in scenes for score in scene.scores.values()])


def _converse(rehearsal: Rehearsal, chat: Iterable[str]) -> None:
    history: list[Post] = []
    latest: Scene | None = None
    for line in filter(None, map(str.strip, chat)):
        word, _, better = line.partition(" ")
        if word in _VERDICTS:
            _take_verdict(rehearsal, latest, word, better.strip())
            continue
        [latest] = _play(rehearsal, [Exercise(prompt=line)], tuple(history))
        history += [Post(USER, line), *latest.posts]


def _take_verdict(rehearsal: Rehearsal, scene: Scene | None, word: str, better: str) -> None:
    venue = rehearsal.venue
    if not (scene and scene.captured):
        venue.audience.note("There is no captured reply to judge yet.")
    elif word == "/fix" and not better:
        venue.audience.note("Put the better reply after /fix.")
    else:
        key, correction = [*scene.captured.values()][-1], better if word == "/fix" else None
        user = venue.machine.user
        buffer.attach(rehearsal, key, Judge.PERSON, user, _VERDICTS[word], correction=correction)
        venue.audience.note("Noted.")


def _play(
    rehearsal: Rehearsal, exercises: Sequence[Exercise], history: Sequence[Post] = ()
) -> list[Scene]:
    played = rehearsal.run.messages
    scenes = [
        Scene(number=number, exercise=exercise, history=history)
        for number, exercise in enumerate(exercises, played + 1)
    ]
    rehearsal.save("played", messages=played + len(scenes))
    perform(rehearsal, rehearsal.recipe.pipeline, scenes)
    return scenes


def _catch_up(rehearsal: Rehearsal) -> None:
    """The steps that decide and train get one more turn, whatever the count of messages."""
    if not rehearsal.held:
        return
    rehearsal.held.clear()
    known = commands()
    asks = any(known[step.command].decides for step in rehearsal.recipe.pipeline)
    steps = []
    for step in rehearsal.recipe.pipeline:
        command = known[step.command]
        present = step.assigned_role in (None, *rehearsal.members)
        if present and (command.decides or (command.trains and not asks)):
            steps.append(replace(step, condition=None))
        else:
            steps.append(step if command.trains else replace(step, condition=False))
    perform(rehearsal, steps, [Scene(number=rehearsal.run.messages, exercise=Exercise())])

"""Runs a recipe: examines the learners, plays the messages, and lets go of held feedback."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from woodshed.core.runs import Judge
from woodshed.features.recipes import baselines, buffer, exams, learning
from woodshed.features.recipes.commands import commands
from woodshed.features.recipes.dynamics import Curriculum
from woodshed.features.recipes.format import Exercise, Timing
from woodshed.features.recipes.pipeline import perform
from woodshed.features.recipes.state import USER, Exchange, Post, RecipeState

_VERDICTS = {"/good": 1.0, "/bad": 0.0, "/fix": 0.0}


def play(state: RecipeState, chat: Iterable[str] | None = None) -> None:
    """Plays the practice exercises or, in their place, a person's messages."""
    for member in state.learners:
        exams.examine(state, member)
        learning.resume(state, member)
    if chat is None:
        _practise(state)
    else:
        _converse(state, chat)
    if state.recipe.team_dynamics.learning_dynamics.feedback_timing is not Timing.IMMEDIATE:
        _catch_up(state)
    for member in state.learners:
        baselines.measure(state, member)
    for ending in state.endings.values():
        ending()


def _practise(state: RecipeState) -> None:
    curriculum = Curriculum(state.recipe, state.run.seed)
    while exercises := curriculum.deal(state.recipe.round):
        exchanges = _play(state, exercises)
        curriculum.note([score for exchange in exchanges for score in exchange.scores.values()])


def _converse(state: RecipeState, chat: Iterable[str]) -> None:
    history: list[Post] = []
    latest: Exchange | None = None
    for line in filter(None, map(str.strip, chat)):
        word, _, better = line.partition(" ")
        if word in _VERDICTS:
            _take_verdict(state, latest, word, better.strip())
            continue
        [latest] = _play(state, [Exercise(prompt=line)], tuple(history))
        history += [Post(USER, line), *latest.posts]


def _take_verdict(state: RecipeState, exchange: Exchange | None, word: str, better: str) -> None:
    services = state.services
    if not (exchange and exchange.captured):
        services.audience.note("There is no captured reply to judge yet.")
    elif word == "/fix" and not better:
        services.audience.note("Put the better reply after /fix.")
    else:
        key, correction = [*exchange.captured.values()][-1], better if word == "/fix" else None
        user = services.machine.user
        buffer.attach(state, key, Judge.PERSON, user, _VERDICTS[word], correction=correction)
        services.audience.note("Noted.")


def _play(
    state: RecipeState, exercises: Sequence[Exercise], history: Sequence[Post] = ()
) -> list[Exchange]:
    played = state.run.messages
    exchanges = [
        Exchange(number=number, exercise=exercise, history=history)
        for number, exercise in enumerate(exercises, played + 1)
    ]
    state.save("played", messages=played + len(exchanges))
    perform(state, state.recipe.pipeline, exchanges)
    return exchanges


def _catch_up(state: RecipeState) -> None:
    """The steps that decide and train get one more turn, whatever the count of messages."""
    if not state.held:
        return
    state.held.clear()
    known = commands()
    asks = any(known[step.command].decides for step in state.recipe.pipeline)
    steps = []
    for step in state.recipe.pipeline:
        command = known[step.command]
        present = step.assigned_role in (None, *state.members)
        if present and (command.decides or (command.trains and not asks)):
            steps.append(replace(step, condition=None))
        else:
            steps.append(step if command.trains else replace(step, condition=False))
    perform(state, steps, [Exchange(number=state.run.messages, exercise=Exercise())])

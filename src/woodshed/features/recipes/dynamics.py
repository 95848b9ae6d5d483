"""The rules by which a team works: who sees what, whose word counts, and what comes next."""

import random
from collections.abc import Mapping, Sequence
from statistics import fmean, median

from woodshed.core.runs import Feedback, Judge
from woodshed.core.tasks import Split
from woodshed.features.recipes.format import Coordination, Exercise, Recipe, RoleType, Rule
from woodshed.features.recipes.interactions import GOOD

_STRUGGLING = 0.4


def sees(recipe: Recipe, reader: str, author: str) -> bool:
    """Whether one role reads what another has posted."""
    pattern = recipe.team_dynamics.coordination_pattern
    if pattern is Coordination.HIERARCHICAL:
        return reader == author or recipe.orchestrator in (reader, author)
    return reader == author or pattern is Coordination.COLLABORATIVE


def judges_of(recipe: Recipe, author: str) -> list[str]:
    """Nobody judges their own work."""
    return [name for name, role in recipe.roles.items() if role.is_judge and name != author]


def may_correct(recipe: Recipe, name: str) -> bool:
    if recipe.team_dynamics.coordination_pattern is Coordination.HIERARCHICAL:
        return name == recipe.orchestrator
    return recipe.roles[name].is_teaching


def deciders(recipe: Recipe, learner: str, assigned: str | None) -> list[str]:
    """Who is asked whether a role should train. The first one sets the numbers."""
    leader = assigned or recipe.orchestrator
    asked = [leader] if leader else []
    if recipe.team_dynamics.decision_making is not Rule.TEACHER_LED:
        asked += [name for name in judges_of(recipe, learner) if may_correct(recipe, name)]
    return list(dict.fromkeys(asked))


def carried(recipe: Recipe, votes: Mapping[str, bool]) -> bool:
    """Whether the team says yes. A tie is a no."""
    rule = recipe.team_dynamics.decision_making
    if rule is Rule.CONSENSUS:
        return bool(votes) and all(votes.values())
    if rule is Rule.TEACHER_LED and (leader := recipe.orchestrator or "") in votes:
        return votes[leader]
    return 2 * sum(votes.values()) > len(votes)


def quality(recipe: Recipe, feedback: Sequence[Feedback]) -> float | None:
    """A person's word outranks a check's, and a check's outranks any model's."""
    scored = [(each, each.score) for each in feedback if each.score is not None]
    for judge in (Judge.PERSON, Judge.CHECK):
        if firm := [score for each, score in scored if each.judge is judge]:
            return firm[-1] if judge is Judge.PERSON else min(firm)
    scores = {each.author or "": score for each, score in scored}
    if not scores:
        return None
    validators = (name for name, role in recipe.roles.items() if role.type is RoleType.VALIDATOR)
    if vetoes := [scores[name] for name in validators if scores.get(name, 1) < GOOD]:
        return min(vetoes)
    rule = recipe.team_dynamics.decision_making
    if rule is Rule.TEACHER_LED:
        return scores.get(recipe.orchestrator or "", fmean(scores.values()))
    return min(scores.values()) if rule is Rule.CONSENSUS else median(scores.values())


class Curriculum:
    """Deals out the practice exercises: shuffled or, if adaptive, as hard as the team can bear."""

    def __init__(self, recipe: Recipe, seed: int) -> None:
        self._left = recipe.split(Split.PRACTICE)
        random.Random(seed).shuffle(self._left)
        self._adaptive = recipe.team_dynamics.learning_dynamics.adaptive_difficulty
        self._levels = sorted({each.difficulty for each in self._left})
        self._level = 0

    def deal(self, count: int) -> list[Exercise]:
        if self._adaptive:
            self._left.sort(key=lambda each: abs(self._levels.index(each.difficulty) - self._level))
        dealt, self._left = self._left[:count], self._left[count:]
        return dealt

    def note(self, scores: Sequence[float]) -> None:
        if scores:
            move = (fmean(scores) >= GOOD) - (fmean(scores) < _STRUGGLING)
            self._level = min(max(self._level + move, 0), len(self._levels) - 1)

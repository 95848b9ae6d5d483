"""Scores replies by running something: an exercise's patterns, or a role's own steps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import re2

from woodshed.core.errors import WoodshedError
from woodshed.features.recipes.format import Exercise
from woodshed.features.recipes.pipeline import perform
from woodshed.features.recipes.state import Exchange, Member, RecipeState

_FENCED = re.compile(r"(?s)```[\w+-]*[ \t]*\n(.*?)(?:```|\Z)")


@dataclass(frozen=True)
class Mark:
    score: float
    detail: str


def reply_variable(text: str) -> dict[str, Any]:
    """`code` is the first fenced block, or else the whole text."""
    fenced = _FENCED.search(text)
    return {"text": text, "code": fenced[1].rstrip() if fenced else text}


def mark(
    state: RecipeState,
    member: Member,
    replies: Sequence[tuple[Exercise, str]],
    exam: str | None = None,
) -> list[Mark | None]:
    """None where nothing can be run. In an exam, `exam` is the digest of the profile on trial."""
    role = member.role
    key, steps = ("exam", role.exam) if exam and role.exam else ("check", role.check)
    exchanges = {
        index: Exchange(number=0, exercise=exercise, variables={"reply": reply_variable(text)})
        for index, (exercise, text) in enumerate(replies)
        if steps and not exercise.patterns
    }
    for exchange in exchanges.values():
        exchange.variables["reply"] |= {"role": member.name, "profile": exam}
    where = f"the {key} of {member.name}, "
    results = dict(zip(exchanges, perform(state, steps, [*exchanges.values()], where), strict=True))
    return [
        _scored(results[index], where) if index in results else _matched(exercise, text)
        for index, (exercise, text) in enumerate(replies)
    ]


def _scored(result: dict[str, Any] | None, where: str) -> Mark:
    score = (result or {}).get("score")
    if result is None or not isinstance(score, int | float) or not 0 <= score <= 1:
        raise WoodshedError(f"In {where}the last step gave no `score` from 0 to 1.")
    return Mark(float(score), str(result.get("text", "")))


def _matched(exercise: Exercise, text: str) -> Mark | None:
    if not exercise.patterns:
        return None
    missed = [each for each in exercise.patterns if not re2.search(f"(?is){each}", text)]
    return Mark(0.0, f"It should match: {', '.join(missed)}") if missed else Mark(1.0, "")

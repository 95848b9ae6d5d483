"""`ai/observe-student-response`: a teacher judges one role's reply, and corrects it."""

from collections.abc import Sequence

from woodshed.features.recipes.commands import Call, Command, Params, Result
from woodshed.features.recipes.observing import observe
from woodshed.features.recipes.state import RecipeState


class ObserveParams(Params, frozen=True, kw_only=True):
    observe_prompt: str = ""
    target_role: str | None = None
    """By default, whoever replied last."""


def observe_student(state: RecipeState, calls: Sequence[Call[ObserveParams]]) -> list[Result]:
    teacher = state.member(calls[0].role or state.recipe.orchestrator)
    results: list[Result] = [{"hasFeedback": False} for _ in calls]
    for student in state.members.values():
        own = {
            index: (call.exchange, call.params.observe_prompt)
            for index, call in enumerate(calls)
            if student.name == (call.params.target_role or call.exchange.speaker)
            if student.name in call.exchange.replies
        }
        seen = observe(state, teacher, student, [*own.values()]) if own else []
        for index, result in zip(own, seen, strict=True):
            results[index] = result
    return results


COMMAND = Command(name="ai/observe-student-response", params=ObserveParams, run=observe_student)

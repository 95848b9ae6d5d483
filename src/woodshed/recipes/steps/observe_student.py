"""`ai/observe-student-response`: a teacher judges one role's reply, and corrects it."""

from collections.abc import Sequence

from woodshed.recipes.commands import Call, Command, Params, Result
from woodshed.recipes.observing import observe
from woodshed.recipes.rehearsal import Rehearsal


class ObserveParams(Params, frozen=True, kw_only=True):
    observe_prompt: str = ""
    target_role: str | None = None
    """By default, whoever replied last."""


def observe_student(rehearsal: Rehearsal, calls: Sequence[Call[ObserveParams]]) -> list[Result]:
    teacher = rehearsal.member(calls[0].role or rehearsal.recipe.orchestrator)
    results: list[Result] = [{"hasFeedback": False} for _ in calls]
    for student in rehearsal.members.values():
        own = {
            index: (call.scene, call.params.observe_prompt)
            for index, call in enumerate(calls)
            if student.name == (call.params.target_role or call.scene.speaker)
            if student.name in call.scene.replies
        }
        seen = observe(rehearsal, teacher, student, [*own.values()]) if own else []
        for index, result in zip(own, seen, strict=True):
            results[index] = result
    return results


COMMAND = Command(name="ai/observe-student-response", params=ObserveParams, run=observe_student)

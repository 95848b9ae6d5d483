"""Takes a round of messages through a list of steps, one step at a time."""

from collections.abc import Sequence
from typing import Any

from woodshed.core.errors import WoodshedError
from woodshed.core.models import BudgetError
from woodshed.recipes import buffer, conditions
from woodshed.recipes.commands import Call, Result, commands
from woodshed.recipes.format import Step
from woodshed.recipes.rehearsal import Rehearsal, Scene
from woodshed.recipes.templates import fill
from woodshed.recipes.validation import step_label


def perform(
    rehearsal: Rehearsal, steps: Sequence[Step], scenes: Sequence[Scene], where: str = ""
) -> list[Result | None]:
    """For each scene, the result of the last step that ran for it."""
    last: dict[int, Result] = {}
    for number, step in enumerate(steps, 1):
        try:
            last |= _perform(rehearsal, step, scenes)
        except WoodshedError as error:
            message = f"{where}{step_label(number, step.command)}: {error}"
            if step.on_error == "fail" or isinstance(error, BudgetError):
                raise WoodshedError(message[0].upper() + message[1:]) from error
            rehearsal.venue.audience.note(f"Skipped {message}")
    return [last.get(index) for index in range(len(scenes))]


def _perform(rehearsal: Rehearsal, step: Step, scenes: Sequence[Scene]) -> dict[int, Result]:
    command, shared, calls = commands()[step.command], _team_variables(rehearsal), {}
    for index, scene in enumerate(scenes):
        variables = shared | _scene_variables(scene) | scene.variables
        if _wanted(step.condition, variables):
            params = command.read(fill(step.params, variables))
            calls[index] = Call(scene, step.assigned_role, params)
    if not calls:
        return {}
    results = dict(zip(calls, command.run(rehearsal, list(calls.values())), strict=True))
    if step.output_to:
        for index, result in results.items():
            scenes[index].variables[step.output_to] = result
    return results


def _wanted(condition: str | bool | None, variables: dict[str, Any]) -> bool:
    if isinstance(condition, str):
        return conditions.holds(condition, variables)
    return condition is not False


def _scene_variables(scene: Scene) -> dict[str, Any]:
    exercise = scene.exercise
    return {"exercise": exercise.variable, "message": exercise.prompt, "messageCount": scene.number}


def _team_variables(rehearsal: Rehearsal) -> dict[str, Any]:
    members = rehearsal.members.values()
    present = [*rehearsal.members, *(each.role.type.value for each in members)]
    variables: dict[str, Any] = {"room": {"name": rehearsal.recipe.name, "roles": present}}
    for member in members:
        new = buffer.new(rehearsal, member) if member.role.is_learner else []
        variables[member.name] = {
            "personaId": member.live.name,
            "type": member.role.type.value,
            "domain": member.role.learning_domain,
            "exampleCount": len(new),
            "recentPerformance": buffer.mean_quality(new),
        }
    return variables

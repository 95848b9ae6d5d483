"""Takes a round of messages through a list of steps, one step at a time."""

from collections.abc import Sequence
from typing import Any

from woodshed.core.errors import WoodshedError
from woodshed.core.models import BudgetError
from woodshed.features.recipes import buffer, conditions
from woodshed.features.recipes.commands import Call, Result, commands
from woodshed.features.recipes.format import Step
from woodshed.features.recipes.state import Exchange, RecipeState
from woodshed.features.recipes.templates import fill
from woodshed.features.recipes.validation import step_label


def perform(
    state: RecipeState, steps: Sequence[Step], exchanges: Sequence[Exchange], where: str = ""
) -> list[Result | None]:
    """For each exchange, the result of the last step that ran for it."""
    last: dict[int, Result] = {}
    for number, step in enumerate(steps, 1):
        try:
            last |= _perform(state, step, exchanges)
        except WoodshedError as error:
            message = f"{where}{step_label(number, step.command)}: {error}"
            if step.on_error == "fail" or isinstance(error, BudgetError):
                raise WoodshedError(message[0].upper() + message[1:]) from error
            state.services.audience.note(f"Skipped {message}")
    return [last.get(index) for index in range(len(exchanges))]


def _perform(state: RecipeState, step: Step, exchanges: Sequence[Exchange]) -> dict[int, Result]:
    command, shared, calls = commands()[step.command], _team_variables(state), {}
    for index, exchange in enumerate(exchanges):
        variables = shared | _scene_variables(exchange) | exchange.variables
        if _wanted(step.condition, variables):
            params = command.read(fill(step.params, variables))
            calls[index] = Call(exchange, step.assigned_role, params)
    if not calls:
        return {}
    results = dict(zip(calls, command.run(state, list(calls.values())), strict=True))
    if step.output_to:
        for index, result in results.items():
            exchanges[index].variables[step.output_to] = result
    return results


def _wanted(condition: str | bool | None, variables: dict[str, Any]) -> bool:
    if isinstance(condition, str):
        return conditions.holds(condition, variables)
    return condition is not False


def _scene_variables(exchange: Exchange) -> dict[str, Any]:
    exercise = exchange.exercise
    return {
        "exercise": exercise.variable,
        "message": exercise.prompt,
        "messageCount": exchange.number,
    }


def _team_variables(state: RecipeState) -> dict[str, Any]:
    members = state.members.values()
    present = [*state.members, *(each.role.type.value for each in members)]
    variables: dict[str, Any] = {"room": {"name": state.recipe.name, "roles": present}}
    for member in members:
        new = buffer.new(state, member) if member.role.is_learner else []
        variables[member.name] = {
            "personaId": member.live.name,
            "type": member.role.type.value,
            "domain": member.role.learning_domain,
            "exampleCount": len(new),
            "recentPerformance": buffer.mean_quality(new),
        }
    return variables

"""`team/hand-over`: one role's work takes the place of part of the exercise, for the next."""

from msgspec.structs import replace

from woodshed.features.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.features.recipes.state import RecipeState


class HandOverParams(Params, frozen=True, kw_only=True):
    data: dict[str, str]
    """Roles' prompts and checks read these as `{{exercise.NAME}}`, for this message."""


def hand_over(_state: RecipeState, call: Call[HandOverParams]) -> Result:
    exercise = call.exchange.exercise
    call.exchange.exercise = replace(exercise, data=exercise.data | call.params.data)
    return {}


COMMAND = Command(name="team/hand-over", params=HandOverParams, run=one_by_one(hand_over))

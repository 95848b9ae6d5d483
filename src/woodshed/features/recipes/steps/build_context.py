"""`rag/build`: the message, and as much of the conversation as the recipe allows."""

from typing import Annotated

from msgspec import Meta

from woodshed.features.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.features.recipes.conditions import field
from woodshed.features.recipes.state import RecipeState

_MAX_MESSAGES = 10


class ContextParams(Params, frozen=True, kw_only=True):
    max_messages: Annotated[int, Meta(ge=0)] | None = None


def build(state: RecipeState, call: Call[ContextParams]) -> Result:
    exchange, limit = call.exchange, call.params.max_messages
    if limit is None:
        given = field(field(state.recipe.rag_template, "messageHistory"), "maxMessages")
        limit = given if isinstance(given, int) else _MAX_MESSAGES
    exchange.context = exchange.history[-limit:] if limit > 0 else ()
    return {
        "text": exchange.exercise.prompt,
        "messages": [{"author": each.author, "text": each.text} for each in exchange.context],
        "participants": list(state.members),
    }


COMMAND = Command(
    name="rag/build",
    params=ContextParams,
    run=one_by_one(build),
    ignored=("includeParticipants", "includeRoomStrategy", "includeMemories"),
)

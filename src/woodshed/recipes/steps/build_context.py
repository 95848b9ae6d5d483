"""`rag/build`: the message, and as much of the conversation as the recipe allows."""

from typing import Annotated

from msgspec import Meta

from woodshed.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.recipes.conditions import field
from woodshed.recipes.rehearsal import Rehearsal

_MAX_MESSAGES = 10


class ContextParams(Params, frozen=True, kw_only=True):
    max_messages: Annotated[int, Meta(ge=0)] | None = None


def build(rehearsal: Rehearsal, call: Call[ContextParams]) -> Result:
    scene, limit = call.scene, call.params.max_messages
    if limit is None:
        given = field(field(rehearsal.recipe.rag_template, "messageHistory"), "maxMessages")
        limit = given if isinstance(given, int) else _MAX_MESSAGES
    scene.context = scene.history[-limit:] if limit > 0 else ()
    return {
        "text": scene.exercise.prompt,
        "messages": [{"author": each.author, "text": each.text} for each in scene.context],
        "participants": list(rehearsal.members),
    }


COMMAND = Command(
    name="rag/build",
    params=ContextParams,
    run=one_by_one(build),
    ignored=("includeParticipants", "includeRoomStrategy", "includeMemories"),
)

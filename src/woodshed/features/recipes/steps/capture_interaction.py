"""`genome/capture-interaction`: files a request and its reply in a role's buffer."""

from woodshed.features.recipes import buffer
from woodshed.features.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.features.recipes.state import RecipeState


class InteractionParams(Params, frozen=True, kw_only=True):
    role_id: str | None = None
    domain: str | None = None
    input: str | None = None
    output: str | None = None
    rejected: str | None = None


def capture(state: RecipeState, call: Call[InteractionParams]) -> Result:
    exchange, params = call.exchange, call.params
    member = state.member(params.role_id or call.role or exchange.speaker)
    reply = exchange.replies.get(member.name, {})
    output = reply.get("text") if params.output is None else params.output
    if not member.role.is_learner or output is None:
        return {"captured": False}
    # What the role was really shown says more than the message alone.
    prompt = reply.get("prompt") if params.input in (None, exchange.exercise.prompt) else None
    prompt = prompt or member.bare(params.input or exchange.exercise.prompt)
    kept = buffer.capture(state, exchange, member, prompt, output, params.domain, params.rejected)
    return {"captured": True, "interactionId": kept.id}


COMMAND = Command(
    name="genome/capture-interaction",
    params=InteractionParams,
    run=one_by_one(capture),
    ignored=("personaId", "metadata"),
)

"""`genome/capture-interaction`: files a request and its reply in a role's buffer."""

from woodshed.recipes import buffer
from woodshed.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.recipes.rehearsal import Rehearsal


class InteractionParams(Params, frozen=True, kw_only=True):
    role_id: str | None = None
    domain: str | None = None
    input: str | None = None
    output: str | None = None
    rejected: str | None = None


def capture(rehearsal: Rehearsal, call: Call[InteractionParams]) -> Result:
    scene, params = call.scene, call.params
    member = rehearsal.member(params.role_id or call.role or scene.speaker)
    reply = scene.replies.get(member.name, {})
    output = reply.get("text") if params.output is None else params.output
    if not member.role.is_learner or output is None:
        return {"captured": False}
    # What the role was really shown says more than the message alone.
    prompt = reply.get("prompt") if params.input in (None, scene.exercise.prompt) else None
    prompt = prompt or member.bare(params.input or scene.exercise.prompt)
    kept = buffer.capture(rehearsal, scene, member, prompt, output, params.domain, params.rejected)
    return {"captured": True, "interactionId": kept.id}


COMMAND = Command(
    name="genome/capture-interaction",
    params=InteractionParams,
    run=one_by_one(capture),
    ignored=("personaId", "metadata"),
)

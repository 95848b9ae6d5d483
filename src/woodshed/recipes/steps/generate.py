"""`ai/generate`: a role replies, with all that its candidate has learned so far."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from woodshed.core.models import Turn
from woodshed.recipes import dynamics
from woodshed.recipes.checks import reply_variable
from woodshed.recipes.commands import Call, Command, Params, Result
from woodshed.recipes.format import Positive
from woodshed.recipes.rehearsal import USER, Member, Rehearsal


class GenerateParams(Params, frozen=True, kw_only=True):
    prompt: str | None = None
    """In place of the role's own request, the conversation and the team's posts."""
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    max_tokens: Positive | None = None
    candidates: Annotated[int, Meta(ge=1, le=64)] = 1


def generate(rehearsal: Rehearsal, calls: Sequence[Call[GenerateParams]]) -> list[Result]:
    member = rehearsal.member(calls[0].role)
    model, prompts = rehearsal.model(member), [_prompt(rehearsal, member, each) for each in calls]
    requests = [
        model.request(
            member.prompt(prompt),
            max_tokens=call.params.max_tokens or member.role.max_tokens,
            temperature=call.params.temperature,
            seed=rehearsal.seed(member.name, call.scene.number, len(call.scene.variables), index),
        )
        for call, prompt in zip(calls, prompts, strict=True)
        for index in range(call.params.candidates)
    ]
    texts, results = iter(model.write_all(requests)), []
    for call, prompt in zip(calls, prompts, strict=True):
        candidates = [reply_variable(next(texts)) for _ in range(call.params.candidates)]
        result = candidates[0] | {"role": member.name, "prompt": prompt, "candidates": candidates}
        call.scene.replies.pop(member.name, None)
        call.scene.replies[member.name] = result
        results.append(result)
    return results


def _prompt(rehearsal: Rehearsal, member: Member, call: Call[GenerateParams]) -> tuple[Turn, ...]:
    if call.params.prompt is not None:
        return member.bare(call.params.prompt)
    scene, recipe = call.scene, rehearsal.recipe
    history = [
        Turn(role="assistant" if each.author == member.name else "user", text=each.text)
        for each in scene.context
        if each.author in (USER, member.name)
    ]
    seen = [
        f"{each.author} wrote:\n{each.text}"
        for each in scene.posts
        if dynamics.sees(recipe, member.name, each.author)
    ]
    request = member.role.asked(scene.exercise) if scene.exercise.id else scene.exercise.prompt
    return member.bare("\n\n".join([*seen, request]), history)


COMMAND = Command(name="ai/generate", params=GenerateParams, run=generate, ignored=("ragContext",))

"""`ai/generate`: a role replies, with all that its candidate has learned so far."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from woodshed.core.models import Turn
from woodshed.features.recipes import dynamics
from woodshed.features.recipes.checks import reply_variable
from woodshed.features.recipes.commands import Call, Command, Params, Result
from woodshed.features.recipes.format import Positive
from woodshed.features.recipes.state import USER, Member, RecipeState


class GenerateParams(Params, frozen=True, kw_only=True):
    prompt: str | None = None
    """In place of the role's own request, the conversation and the team's posts."""
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    max_tokens: Positive | None = None
    candidates: Annotated[int, Meta(ge=1, le=64)] = 1


def generate(state: RecipeState, calls: Sequence[Call[GenerateParams]]) -> list[Result]:
    member = state.member(calls[0].role)
    model, prompts = state.model(member), [_prompt(state, member, each) for each in calls]
    requests = [
        model.request(
            member.prompt(prompt),
            max_tokens=call.params.max_tokens or member.role.max_tokens,
            temperature=call.params.temperature,
            seed=state.seed(member.name, call.exchange.number, len(call.exchange.variables), index),
        )
        for call, prompt in zip(calls, prompts, strict=True)
        for index in range(call.params.candidates)
    ]
    texts, results = iter(model.write_all(requests)), []
    for call, prompt in zip(calls, prompts, strict=True):
        candidates = [reply_variable(next(texts)) for _ in range(call.params.candidates)]
        result = candidates[0] | {"role": member.name, "prompt": prompt, "candidates": candidates}
        call.exchange.replies.pop(member.name, None)
        call.exchange.replies[member.name] = result
        results.append(result)
    return results


def _prompt(state: RecipeState, member: Member, call: Call[GenerateParams]) -> tuple[Turn, ...]:
    if call.params.prompt is not None:
        return member.bare(call.params.prompt)
    exchange, recipe = call.exchange, state.recipe
    history = [
        Turn(role="assistant" if each.author == member.name else "user", text=each.text)
        for each in exchange.context
        if each.author in (USER, member.name)
    ]
    seen = [
        f"{each.author} wrote:\n{each.text}"
        for each in exchange.posts
        if dynamics.sees(recipe, member.name, each.author)
    ]
    request = (
        member.role.asked(exchange.exercise) if exchange.exercise.id else exchange.exercise.prompt
    )
    return member.bare("\n\n".join([*seen, request]), history)


COMMAND = Command(name="ai/generate", params=GenerateParams, run=generate, ignored=("ragContext",))

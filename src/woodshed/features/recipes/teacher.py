"""A model decides whether and how a role trains. The recipe's bounds have the last word."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from woodshed.core.models import BadReplyError, decode, schema_of
from woodshed.core.records import Record, now
from woodshed.core.text import count, excerpt, one_line
from woodshed.features.recipes import buffer, dynamics
from woodshed.features.recipes.interactions import Interaction
from woodshed.features.recipes.judging import briefed
from woodshed.features.recipes.records import Method, Teaching
from woodshed.features.recipes.state import Member, RecipeState

_LISTED = 12
_REASONING_CHARS = 160
_METHODS = {
    Method.LORA: "lora trains its weights, and suits many examples",
    Method.PROMPT: "prompt gives it one written rule",
    Method.RAG: "rag shows it similar examples as it works",
}


class Answer(Record, frozen=True, kw_only=True, rename="camel"):
    """Without bounds, so that a number out of range is cut to size and noted, not asked again."""

    should_train: bool
    reasoning: Annotated[str, Meta(min_length=1)]
    method: Method = Method.LORA
    learning_rate: float | None = None
    epochs: int | None = None
    leave_out: tuple[int, ...] = ()


def not_yet(state: RecipeState, learner: Member, domain: str) -> str | None:
    """Why no teacher need be asked. Rules decide when to ask, and models what to do."""
    new, threshold = buffer.new(state, learner, domain), state.recipe.training.threshold
    if not learner.role.is_learner:
        return f"{learner.name} does not learn."
    if len(new) < threshold(domain):
        return f"{count(len(new), 'new example')}, and the threshold is {threshold(domain)}."
    return None if buffer.usable(state, learner, new) else "No example has a good reply yet."


def decide(
    state: RecipeState, learner: Member, domain: str, assigned: str | None, question: str
) -> Teaching:
    """Asks, records the decision and, if it is to train, leaves it for a step to carry out."""
    new = buffer.new(state, learner, domain)
    examples = buffer.usable(state, learner, new)
    methods = state.methods(learner)
    prompt = _prompt(state, learner, new, examples, methods, question)
    names = dynamics.deciders(state.recipe, learner.name, assigned)
    answers = {name: _ask(state, state.member(name), prompt, methods) for name in names}
    votes = {name: each.should_train for name, each in answers.items()}
    train = dynamics.carried(state.recipe, votes)
    by = next(name for name, vote in votes.items() if vote == train)
    teaching = Teaching(
        role=learner.name,
        domain=domain,
        by=by,
        at=now(),
        message=state.run.messages,
        train=train,
        reasoning=_whole(answers[by].reasoning),
        votes=votes,
    )
    if train:
        teaching = _bounded(state, teaching, answers[by], examples, methods)
    announce(state, teaching)
    return teaching


def announce(state: RecipeState, teaching: Teaching) -> None:
    state.decided.pop((teaching.role, teaching.domain), None)
    if teaching.train:
        state.decided[teaching.role, teaching.domain] = teaching
    state.save("decided", teachings=(*state.run.teachings, teaching))
    learner = state.member(teaching.role)
    if state.result(learner).method is None:
        state.update(learner, "reasoned", reasoning=teaching.reasoning)
    state.services.audience.decided(teaching)


def _whole(reasoning: str) -> str:
    """Shows where the schema's limit has cut a small model short."""
    cut = len(reasoning) == _REASONING_CHARS and not reasoning.endswith(".")
    return one_line(excerpt(reasoning, 2000)) + "…" * cut


def _prompt(
    state: RecipeState,
    learner: Member,
    new: Sequence[Interaction],
    examples: Sequence[Interaction],
    methods: Sequence[Method],
    question: str,
) -> str:
    bounds, quality = state.recipe.training, buffer.mean_quality(new)
    listed = (
        f"{number}. {one_line(each.request, 70)} => {one_line(each.target or '', 70)}"
        for number, each in enumerate(examples[:_LISTED], 1)
    )
    wrong = sum(each.target != each.output for each in new)
    lines = [
        f"Examples for {learner.name} to learn from:",
        *listed,
        "",
        f"Of its last {len(new)} replies, {wrong} were not good enough"
        + ("." if quality is None else f" (mean score {quality:.0%})."),
        f"Methods: {'; '.join(_METHODS[each] for each in methods)}.",
        "learningRate may be {:g} to {:g}, and epochs {} to {}.".format(
            *bounds.learning_rate, *bounds.epochs
        ),
        "leaveOut lists the numbers of any bad examples.",
        question or f"Should {learner.name} train now, and why?",
    ]
    return "\n".join(lines)


def _ask(state: RecipeState, teacher: Member, prompt: str, methods: Sequence[Method]) -> Answer:
    model = state.model(teacher)
    request = model.request(
        briefed(state, teacher, prompt), schema=_schema(methods), max_tokens=400
    )
    try:
        return model.send(request, lambda reply: decode(reply.text, Answer))
    except BadReplyError as error:
        return Answer(should_train=False, reasoning=f"No decision could be read. {error}")


def _schema(methods: Sequence[Method]) -> dict[str, Any]:
    """Tighter than `Answer`: where it is enforced, a small model cannot ramble or skip a field."""
    schema = schema_of(Answer)
    del schema["$defs"]
    schema["properties"] |= {
        "reasoning": {"type": "string", "minLength": 20, "maxLength": _REASONING_CHARS},
        "method": {"type": "string", "enum": msgspec.to_builtins(methods)},
        "learningRate": {"type": "number"},
        "epochs": {"type": "integer"},
        "leaveOut": {"type": "array", "items": {"type": "integer"}, "maxItems": 3},
    }
    return schema | {"required": list(schema["properties"])}


def _bounded(
    state: RecipeState,
    teaching: Teaching,
    answer: Answer,
    examples: Sequence[Interaction],
    methods: Sequence[Method],
) -> Teaching:
    bounds, notes = state.recipe.training, []

    def within(name: str, asked: float | None, low: float, high: float) -> float:
        if asked is None or math.isnan(asked):
            return (low + high) / 2
        if not low <= asked <= high:
            notes.append(f"{name} {asked}")
        return min(max(asked, low), high)

    method = answer.method if answer.method in methods else methods[0]
    if method is not answer.method:
        notes.append(f"method {answer.method}")
    shown = range(1, min(len(examples), _LISTED) + 1)
    left_out = [each for each in dict.fromkeys(answer.leave_out) if each in shown]
    if len(left_out) > len(examples) // 4:
        notes.append(f"leaving out {len(left_out)} of {len(examples)} examples")
        left_out = left_out[: len(examples) // 4]
    if method is Method.LORA:
        rate = within("learning rate", answer.learning_rate, *bounds.learning_rate)
        epochs = round(within("epochs", answer.epochs, *bounds.epochs))
        teaching = replace(teaching, learning_rate=rate, epochs=epochs)
    selected = tuple(each.id for number, each in enumerate(examples, 1) if number not in left_out)
    return replace(teaching, method=method, selected=selected, bounded=tuple(notes))

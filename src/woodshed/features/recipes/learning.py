"""Carries out a teaching: the role's candidate gains an adapter, a lesson or examples."""

from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.components import Component, Example, Lesson
from woodshed.core.components.example import Solved
from woodshed.core.models import ModelError
from woodshed.core.profiles import Change
from woodshed.core.records import fingerprint, now
from woodshed.core.text import excerpt, one_line
from woodshed.core.training import TrainingError
from woodshed.features.recipes import buffer, exams, teacher, training
from woodshed.features.recipes.commands import Call, Params, Result
from woodshed.features.recipes.format import Epochs, Rate
from woodshed.features.recipes.interactions import Interaction
from woodshed.features.recipes.judging import briefed
from woodshed.features.recipes.records import Method, Teaching
from woodshed.features.recipes.state import Member, RecipeState
from woodshed.features.recipes.tables import interactions

_LESSON_CHARS = 300
_KEPT_EXAMPLES = 200


class TuneParams(Params, frozen=True, kw_only=True):
    role_id: str | None = None
    persona_id: str | None = None
    domain: str | None = None
    learning_rate: Rate | None = None
    epochs: Epochs | None = None


def tune(state: RecipeState, call: Call[TuneParams], afresh: bool) -> Result:
    """Follows the teacher's decision. Where none is waiting, the step itself is the decision."""
    params = call.params
    member = state.member(params.role_id or params.persona_id or call.role)
    domain = params.domain or member.role.learning_domain
    teaching = state.decided.get((member.name, domain))
    found = (buffer.everything if afresh else buffer.new)(state, member, domain)
    examples = buffer.usable(state, member, found)
    if teaching is None:
        reason = teacher.not_yet(state, member, domain)
        if reason and not (afresh and examples and member.role.is_learner):
            return {"trained": False, "text": reason}
        bounds = state.recipe.training
        teaching = Teaching(
            role=member.name,
            domain=domain,
            by="recipe",
            at=now(),
            message=state.run.messages,
            train=True,
            reasoning="The recipe trains at this step, without asking a teacher.",
            method=state.methods(member)[0],
            learning_rate=params.learning_rate or sum(bounds.learning_rate) / 2,
            epochs=params.epochs or sum(bounds.epochs) // 2,
            selected=tuple(each.id for each in examples),
        )
        teacher.announce(state, teaching)
    return carry_out(state, teaching, afresh)


def carry_out(state: RecipeState, teaching: Teaching, afresh: bool = False) -> Result:
    """`afresh` starts an adapter from the base model, with the examples taught before as well."""
    member = state.member(teaching.role)
    del state.decided[teaching.role, teaching.domain]
    known = buffer.everything(state, member, teaching.domain)
    wanted = [each for each in known if each.id in teaching.selected or (afresh and each.taught)]
    examples = buffer.usable(state, member, wanted)
    done = replace(teaching, selected=tuple(each.id for each in examples))
    try:
        if teaching.method is Method.LORA:
            training_plan = training.plan(state, member, done, examples, afresh)
            component: Component
            component, trained = training.train(state, member, training_plan)
            done = replace(done, trained=trained)
        elif teaching.method is Method.RAG:
            component = _examples(member, teaching.domain, examples)
        else:
            component = _lesson(state, member, teaching, examples)
    except (TrainingError, ModelError) as error:
        _amend(state, teaching, replace(teaching, error=str(error)))
        state.services.audience.note(f"{error} Every example is still in the buffer.")
        return {"trained": False, "text": str(error)}
    _amend(state, teaching, replace(done, done=True))
    _adopt(state, member, component, done, known)
    loss = done.trained.losses[-1] if done.trained else None
    return {"trained": True, "method": done.method.value, "examples": len(examples), "loss": loss}


def resume(state: RecipeState, member: Member) -> None:
    """Finishes a training that an earlier run was stopped in."""
    for training_plan in training.unfinished(state, member):
        state.services.audience.note(f"Resuming the interrupted training of {member.name}.")
        try:
            adapter, trained = training.train(state, member, training_plan)
        except TrainingError as error:
            state.services.audience.note(str(error))
            continue
        done = replace(
            training_plan.teaching, role=member.name, message=0, done=True, trained=trained
        )
        state.save("resumed", teachings=(*state.run.teachings, done))
        _adopt(state, member, adapter, done, buffer.everything(state, member, done.domain))


def _amend(state: RecipeState, old: Teaching, new: Teaching) -> None:
    teachings = tuple(new if each is old else each for each in state.run.teachings)
    state.save("taught" if new.done else "failed", teachings=teachings)


def _adopt(
    state: RecipeState,
    member: Member,
    component: Component,
    teaching: Teaching,
    considered: Sequence[Interaction],
) -> None:
    member.candidate = member.candidate.changed(Change(add=component))
    # Those left out are done with too. Those that came after the decision are still new.
    seen = [
        replace(each, taught=True)
        for each in considered
        if each.at <= teaching.at and not each.taught
    ]
    with state.services.store.write() as db:
        interactions.put(db, seen, state.services.machine.user, "taught")
    state.update(member, "taught", method=teaching.method, reasoning=teaching.reasoning)
    exams.examine(state, member)


def _examples(member: Member, domain: str, examples: Sequence[Interaction]) -> Example:
    key = fingerprint("examples", domain)
    held = (each for each in member.candidate.components if isinstance(each, Example))
    solved = {one.request: one for each in held if each.id == key for one in each.solved}
    solved |= {e.request: Solved(request=e.request, solution=e.target or "") for e in examples}
    return Example(id=key, solved=tuple(solved.values())[-_KEPT_EXAMPLES:])


def _lesson(
    state: RecipeState, member: Member, teaching: Teaching, examples: Sequence[Interaction]
) -> Lesson:
    """One for each domain, which every later teaching rewrites."""
    key = fingerprint("lesson", teaching.domain)
    author = state.members.get(teaching.by) or state.member(state.recipe.orchestrator)
    shown = [
        f"Request: {one_line(each.request, 200)}\nIt said: {one_line(each.output, 200)}\n"
        f"Good reply: {one_line(each.target or '', 200)}"
        for each in examples[-5:]
    ]
    shown += [f"Its rule so far: {e.text}" for e in member.candidate.lessons if e.id == key]
    question = f"Write one short rule that would make {member.name} give the good replies."
    prompt = briefed(state, author, "\n\n".join([*shown, question]))
    text = state.model(author).write(prompt, max_tokens=80)
    return Lesson(id=key, text=one_line(excerpt(text, 2000), _LESSON_CHARS))

"""Carries out a teaching: the role's candidate gains an adapter, a lesson or examples."""

from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.components import Component, Example, Lesson
from woodshed.core.components.example import Solved
from woodshed.core.interactions import Interaction
from woodshed.core.models import ModelError
from woodshed.core.profiles import Change
from woodshed.core.recipe_runs import Method, Teaching
from woodshed.core.records import fingerprint, now
from woodshed.core.text import excerpt, one_line
from woodshed.core.training import TrainingError
from woodshed.recipes import buffer, courses, exams, teacher
from woodshed.recipes.commands import Call, Params, Result
from woodshed.recipes.format import Epochs, Rate
from woodshed.recipes.judging import briefed
from woodshed.recipes.rehearsal import Member, Rehearsal
from woodshed.store import interactions

_LESSON_CHARS = 300
_KEPT_EXAMPLES = 200


class TuneParams(Params, frozen=True, kw_only=True):
    role_id: str | None = None
    persona_id: str | None = None
    domain: str | None = None
    learning_rate: Rate | None = None
    epochs: Epochs | None = None


def tune(rehearsal: Rehearsal, call: Call[TuneParams], afresh: bool) -> Result:
    """Follows the teacher's decision. Where none is waiting, the step itself is the decision."""
    params = call.params
    member = rehearsal.member(params.role_id or params.persona_id or call.role)
    domain = params.domain or member.role.learning_domain
    teaching = rehearsal.decided.get((member.name, domain))
    found = (buffer.everything if afresh else buffer.new)(rehearsal, member, domain)
    examples = buffer.usable(rehearsal, member, found)
    if teaching is None:
        reason = teacher.not_yet(rehearsal, member, domain)
        if reason and not (afresh and examples and member.role.is_learner):
            return {"trained": False, "text": reason}
        bounds = rehearsal.recipe.training
        teaching = Teaching(
            role=member.name,
            domain=domain,
            by="recipe",
            at=now(),
            message=rehearsal.run.messages,
            train=True,
            reasoning="The recipe trains at this step, without asking a teacher.",
            method=rehearsal.methods(member)[0],
            learning_rate=params.learning_rate or sum(bounds.learning_rate) / 2,
            epochs=params.epochs or sum(bounds.epochs) // 2,
            selected=tuple(each.id for each in examples),
        )
        teacher.announce(rehearsal, teaching)
    return carry_out(rehearsal, teaching, afresh)


def carry_out(rehearsal: Rehearsal, teaching: Teaching, afresh: bool = False) -> Result:
    """`afresh` starts an adapter from the base model, with the examples taught before as well."""
    member = rehearsal.member(teaching.role)
    del rehearsal.decided[teaching.role, teaching.domain]
    known = buffer.everything(rehearsal, member, teaching.domain)
    wanted = [each for each in known if each.id in teaching.selected or (afresh and each.taught)]
    examples = buffer.usable(rehearsal, member, wanted)
    done = replace(teaching, selected=tuple(each.id for each in examples))
    try:
        if teaching.method is Method.LORA:
            course = courses.plan(rehearsal, member, done, examples, afresh)
            component: Component
            component, trained = courses.take(rehearsal, member, course)
            done = replace(done, trained=trained)
        elif teaching.method is Method.RAG:
            component = _examples(member, teaching.domain, examples)
        else:
            component = _lesson(rehearsal, member, teaching, examples)
    except (TrainingError, ModelError) as error:
        _amend(rehearsal, teaching, replace(teaching, error=str(error)))
        rehearsal.venue.audience.note(f"{error} Every example is still in the buffer.")
        return {"trained": False, "text": str(error)}
    _amend(rehearsal, teaching, replace(done, done=True))
    _adopt(rehearsal, member, component, done, known)
    loss = done.trained.losses[-1] if done.trained else None
    return {"trained": True, "method": done.method.value, "examples": len(examples), "loss": loss}


def resume(rehearsal: Rehearsal, member: Member) -> None:
    """Finishes a training that an earlier run was stopped in."""
    for course in courses.unfinished(rehearsal, member):
        rehearsal.venue.audience.note(f"Resuming the interrupted training of {member.name}.")
        try:
            adapter, trained = courses.take(rehearsal, member, course)
        except TrainingError as error:
            rehearsal.venue.audience.note(str(error))
            continue
        done = replace(course.teaching, role=member.name, message=0, done=True, trained=trained)
        rehearsal.save("resumed", teachings=(*rehearsal.run.teachings, done))
        _adopt(rehearsal, member, adapter, done, buffer.everything(rehearsal, member, done.domain))


def _amend(rehearsal: Rehearsal, old: Teaching, new: Teaching) -> None:
    teachings = tuple(new if each is old else each for each in rehearsal.run.teachings)
    rehearsal.save("taught" if new.done else "failed", teachings=teachings)


def _adopt(
    rehearsal: Rehearsal,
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
    with rehearsal.venue.store.write() as db:
        interactions.put(db, seen, rehearsal.venue.machine.user, "taught")
    rehearsal.update(member, "taught", method=teaching.method, reasoning=teaching.reasoning)
    exams.examine(rehearsal, member)


def _examples(member: Member, domain: str, examples: Sequence[Interaction]) -> Example:
    key = fingerprint("examples", domain)
    held = (each for each in member.candidate.components if isinstance(each, Example))
    solved = {one.request: one for each in held if each.id == key for one in each.solved}
    solved |= {e.request: Solved(request=e.request, solution=e.target or "") for e in examples}
    return Example(id=key, solved=tuple(solved.values())[-_KEPT_EXAMPLES:])


def _lesson(
    rehearsal: Rehearsal, member: Member, teaching: Teaching, examples: Sequence[Interaction]
) -> Lesson:
    """One for each domain, which every later teaching rewrites."""
    key = fingerprint("lesson", teaching.domain)
    author = rehearsal.members.get(teaching.by) or rehearsal.member(rehearsal.recipe.orchestrator)
    shown = [
        f"Request: {one_line(each.request, 200)}\nIt said: {one_line(each.output, 200)}\n"
        f"Good reply: {one_line(each.target or '', 200)}"
        for each in examples[-5:]
    ]
    shown += [f"Its rule so far: {e.text}" for e in member.candidate.lessons if e.id == key]
    question = f"Write one short rule that would make {member.name} give the good replies."
    prompt = briefed(rehearsal, author, "\n\n".join([*shown, question]))
    text = rehearsal.model(author).write(prompt, max_tokens=80)
    return Lesson(id=key, text=one_line(excerpt(text, 2000), _LESSON_CHARS))

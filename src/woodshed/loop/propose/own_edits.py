"""Queues what an agent writes in its own notebook. Nothing here changes the live one."""

from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.components import Lesson
from woodshed.core.errors import NotFoundError, RefusedError, UsageError
from woodshed.core.profiles import PERSONAL, Change, Profile
from woodshed.core.proposals import Author, Checks, Proposal, ProposalStatus, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.redaction import redact
from woodshed.core.text import excerpt, one_line
from woodshed.loop.propose import notebook
from woodshed.store import proposals
from woodshed.store.database import Transaction

MAX_LESSON_CHARS = 600
_MAX_UNDECIDED = 20
"""Each edit costs a replay and a person's attention, so an agent in a loop is stopped."""
_S = ProposalStatus


def appending(profile: Profile, text: str) -> Change:
    text = _clean(text)
    if not text:
        raise UsageError("`text` is empty. Give one short rule.")
    return Change(add=Lesson(id=fingerprint("lesson", profile.name, text), text=text))


def named(profile: Profile, lesson: str) -> list[Lesson]:
    """`lesson` is an id, the start of one, or a lesson's text."""
    typed = one_line(lesson)
    return [e for e in profile.lessons if typed and (e.id.startswith(typed) or e.text == typed)]


def editing(profile: Profile, lesson: str, text: str) -> Change:
    """No text removes the lesson."""
    found, text = named(profile, lesson), _clean(text)
    if len(found) != 1:
        raise NotFoundError(
            f"No one lesson in the notebook of {profile.name} has the id or the text "
            f"{one_line(lesson, 80)!r}. `recall` shows each lesson with its id."
        )
    if found[0].text == text:
        raise UsageError("The lesson already reads so.")
    return Change(add=replace(found[0], text=text) if text else None, remove=found[0])


def file(
    db: Transaction, profile: Profile, change: Change, reason: str, actor: str, max_chars: int
) -> Proposal:
    """Returns the earlier proposal of the same change, if there is one: rejections stick."""
    known = [each for each in proposals.everything(db) if each.profile == profile.name]
    if twin := next((each for each in reversed(known) if _is_twin(each, change, profile)), None):
        return twin
    _require_room(profile, change, known, max_chars)
    verb = "Remove" if change.add is None else "Reword" if change.remove else "Add"
    at = now()
    proposal = Proposal(
        id=fingerprint("own edit", profile.name, change, at),
        profile=profile.name,
        projects=() if profile.agent or profile.name == PERSONAL else (profile.name,),
        change=change,
        title=f"{verb} a lesson, as the agent asks",
        rationale=f"Written by {actor}. {one_line(excerpt(reason, 1000))}".strip(),
        risk=Risk.MEDIUM,
        risk_reason="An agent wrote it, and what an agent reads can steer it. Check every word.",
        author=Author.AGENT,
        created_at=at,
    )
    candidate = profile.changed(change)
    proposals.queue(
        db, proposal, actor, candidate_version=candidate.version, candidate_digest=candidate.digest
    )
    return proposal


def _clean(text: str) -> str:
    if len(line := one_line(text)) > MAX_LESSON_CHARS:
        raise UsageError(
            f"`text` has {len(line):,} characters, and a lesson at most {MAX_LESSON_CHARS}. "
            "Give one short rule."
        )
    return redact(line)


def _is_twin(known: Proposal, change: Change, profile: Profile) -> bool:
    theirs, ours = known.change.add, change.add
    if known.status is _S.SUPERSEDED:
        return False
    if known.status is _S.APPLIED and theirs not in profile.lessons:
        return False
    if change.remove is None and isinstance(theirs, Lesson) and isinstance(ours, Lesson):
        return theirs.text == ours.text or notebook.same_lesson(theirs.text, ours.text)
    return known.change == change


def _require_room(
    profile: Profile, change: Change, known: Sequence[Proposal], max_chars: int
) -> None:
    undecided = [each for each in known if each.needs_action]
    if sum(each.author is Author.AGENT for each in undecided) >= _MAX_UNDECIDED:
        raise RefusedError(
            f"{_MAX_UNDECIDED} of your edits wait already. Ask your user to run `woodshed review`."
        )
    after = profile.changed(change).lessons
    additions = (e.change for e in undecided if e.regression is not Checks.FAILED)
    queued = [e.add for e in additions if isinstance(e.add, Lesson) and not e.remove]
    grows = notebook.size(after) > notebook.size(profile.lessons)
    if grows and notebook.size([*after, *queued]) > max_chars:
        raise RefusedError(
            f"The notebook is full ({max_chars:,} characters, with the lessons that wait). "
            "Shorten or remove a lesson with `skill_notebook_edit`."
        )

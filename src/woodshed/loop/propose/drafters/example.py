"""Drafts an example from the runs in which a request was met, after the mistake, by commands."""

from collections.abc import Sequence

from woodshed.core import shell
from woodshed.core.components.example import Example, Solved
from woodshed.core.events import Action, Actor, Event, Message, Status, ToolCall
from woodshed.core.findings import Finding
from woodshed.core.profiles import PERSONAL, Change
from woodshed.core.proposals import Proposal, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.redaction import MARK
from woodshed.core.text import count, one_line
from woodshed.store import events
from woodshed.store.database import Transaction

_MAX_CHARS = 400
_MAX_COMMANDS = 3


def draft_on_request(db: Transaction, finding: Finding) -> Proposal | None:
    found: dict[str, tuple[str, Solved]] = {}
    for seen in finding.evidence:
        if solved := _solved(list(events.of_run(db, seen.run)), seen.event):
            found.setdefault(solved.request, (seen.run, solved))
    if not found:
        return None
    key, runs = fingerprint(finding.id, "example"), {run for run, _ in found.values()}
    example = Example(id=key, solved=tuple(found[request][1] for request in sorted(found)))
    personal = len(finding.projects) != 1 or bool(finding.fix and finding.fix.personal)
    return Proposal(
        id=key,
        finding=finding.id,
        profile=PERSONAL if personal else finding.projects[0],
        projects=finding.projects,
        runs=tuple(sorted(runs)),
        change=Change(add=example),
        title=finding.title,
        rationale=f"Seen in {finding.runs} of {count(finding.of_runs, 'run')}. "
        f"These are the requests of {count(len(runs), 'run')}, with what worked in the end.",
        risk=Risk.MEDIUM,
        risk_reason="It quotes requests and adds a hook that shows them beside similar prompts.",
        created_at=now(),
    )


def _solved(run: Sequence[Event], mistake: str) -> Solved | None:
    """None unless a few commands were all that it took: an edit cannot be shown as a solution."""
    at = next((index for index, event in enumerate(run) if event.id == mistake), 0)
    said = {
        index: event.text
        for index, event in enumerate(run)
        if isinstance(event, Message) and event.actor is Actor.USER
    }
    start = max((index for index in said if index < at), default=None)
    if start is None:
        return None
    end = min((index for index in said if index > at), default=len(run))
    if any(isinstance(each, ToolCall) and each.action is Action.EDIT for each in run[start:end]):
        return None
    calls = [
        part
        for event in run[at + 1 : end]
        if isinstance(event, ToolCall)
        for part in event.parts or (event,)
        if not all(command.looks for command in shell.parse(part.command or ""))
    ]
    if not calls or calls[-1].status is not Status.SUCCESS:
        return None
    worked = dict.fromkeys(call.command or "" for call in calls if call.status is Status.SUCCESS)
    request, solution = one_line(said[start]), "\n".join(worked)
    too_much = len(worked) > _MAX_COMMANDS or max(len(request), len(solution)) > _MAX_CHARS
    if too_much or MARK in request + solution:
        return None
    return Solved(request=request, solution=solution)

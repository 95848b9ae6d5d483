"""Turns a run into a submission."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from msgspec.structs import replace

from woodshed.core import shell
from woodshed.core.attempts import Attempt
from woodshed.core.events import Action, Event, PermissionPrompt, Status, ToolCall
from woodshed.core.profiles import Profile
from woodshed.core.records import fingerprint, now
from woodshed.core.tasks import WORKDIR
from woodshed.core.text import excerpt
from woodshed.features.jams.records import Effort, Jam, Submission, SubmissionStatus
from woodshed.features.jams.scoring import score

EDIT = "# edit "
CONTROLS = ("oracle", "idle")
"""The agents without a model."""

_STARTS_AN_AGENT = re.compile(r"\{instruction\}|WOODSHED_INSTRUCTION")
_CHANGES_A_BRANCH = re.compile(r"-\w*[dDmMcCfu]\w*|--(?:delete|move|copy|force)")
_MAY_WRITE = {"xargs", "tee", "-delete", "-exec", "-o"}


@dataclass(frozen=True)
class Played:
    profile: Profile
    attempt: Attempt
    diff: str


def submission_id(jam: Jam, key: object) -> str:
    return fingerprint("submission", jam.id, key)


def submission_of(entry_id: str, jam: Jam, played: Played) -> Submission:
    profile, attempt = played.profile, played.attempt
    calls = [each for each in attempt.events if isinstance(each, ToolCall)]
    prompts = sum(isinstance(each, PermissionPrompt) for each in attempt.events)
    usage = attempt.usage
    effort = Effort(
        # With nobody there to ask, a client refuses the call that would have been a prompt.
        approvals=max(prompts, sum(call.status is Status.REJECTED for call in calls)),
        duration=round(attempt.seconds, 2) if attempt.seconds else None,
        tool_calls=sum(len(call.parts) or 1 for call in calls),
        tokens=0 if profile.agent in CONTROLS else usage.fresh_tokens or None,
    )
    entry = Submission(
        id=entry_id,
        jam=jam.id,
        checksum=jam.checksum,
        profile=profile.name,
        version=profile.version,
        agent=profile.agent or "",
        run=attempt.run,
        digest=fingerprint(attempt.events, length=32),
        created_at=now(),
        passed=attempt.passed,
        effort=effort,
        score=score(effort, jam.scoring),
        status=SubmissionStatus.PENDING_REVIEW if attempt.passed else SubmissionStatus.FAILED,
        prompt_tokens=usage.input_tokens,
        completion_tokens=usage.output_tokens,
        tools=dict(Counter(call.tool for call in calls)),
        failed_calls=sum(call.failed for call in calls),
        approach=_approach(attempt.events),
        diff=played.diff,
        check_output=excerpt(attempt.detail.strip(), 2000),
    )
    if profile.agent == "oracle" and jam.solution:  # Its transcript only names the script.
        return replace(entry, approach=(excerpt(_without_shebang(jam.solution), 4000),))
    return entry


def calls_of(events: Sequence[Event]) -> Iterator[ToolCall]:
    for event in events:
        if isinstance(event, ToolCall):
            yield from event.parts or (event,)


def _approach(events: Sequence[Event]) -> tuple[str, ...]:
    """The steps that did the job. If none seems to have, all that were taken."""
    taken, kept = [], []
    for call in calls_of(events):
        if call.action is Action.EDIT and not call.failed:
            inside = f"{call.folder or WORKDIR}/"
            edits = [EDIT + path.removeprefix(inside) for path in call.paths]
            taken += edits
            kept += edits
        elif call.command and call.action is Action.SHELL and not call.rejected:
            if _STARTS_AN_AGENT.search(call.command):
                continue
            taken.append(call.command)
            # A merge that stops at a conflict has failed, and is still part of the way.
            worked = not call.failed or "CONFLICT" in (call.output or "")
            if worked and not all(map(_looks, shell.parse(call.command))):
                kept.append(call.command)
    return tuple(step for step, _ in groupby(kept or taken))


def _looks(command: shell.Command) -> bool:
    if command.values[:2] == ("git", "branch"):
        changes = any(map(_CHANGES_A_BRANCH.fullmatch, command.flags))
        return not changes and (len(command.values) == 2 or bool(command.flags))
    return command.looks and _MAY_WRITE.isdisjoint(command.values)


def _without_shebang(script: str) -> str:
    return (script.partition("\n")[2] if script.startswith("#!") else script).strip()

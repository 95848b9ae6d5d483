"""Turns a run into a submission."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from woodshed.core import shell
from woodshed.core.attempts import Attempt
from woodshed.core.events import Action, Event, ModelCall, PermissionPrompt, Status, ToolCall
from woodshed.core.jams import Effort, Jam, Submission, SubmissionStatus
from woodshed.core.profiles import Profile
from woodshed.core.records import fingerprint, now
from woodshed.core.text import excerpt
from woodshed.jam.scoring import score

EDIT = "# edit "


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
    reported = any(isinstance(each, ModelCall) for each in attempt.events)
    effort = Effort(
        # With nobody there to ask, a client refuses the call that would have been a prompt.
        approvals=max(prompts, sum(call.status is Status.REJECTED for call in calls)),
        duration=round(attempt.seconds, 2) if attempt.seconds else None,
        tool_calls=sum(len(call.parts) or 1 for call in calls),
        tokens=usage.fresh_tokens if reported and usage.fresh_tokens else None,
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
    """A command that failed stays if it is all there is, or left work behind, as a merge does."""
    steps: list[tuple[str, bool]] = []
    for call in calls_of(events):
        if call.rejected:
            continue
        if call.command and call.action is Action.SHELL and not _only_looks(call.command):
            steps.append((call.command, not call.failed or "CONFLICT" in (call.output or "")))
        elif call.action is Action.EDIT and not call.failed:
            steps += [(EDIT + path.removeprefix("/app/"), True) for path in call.paths]
    worked = [step for step, counts in steps if counts] or [step for step, _ in steps]
    return tuple(dict.fromkeys(worked))


def _only_looks(command: str) -> bool:
    def looks(part: shell.Command) -> bool:
        lists = part.values[:2] == ("git", "branch") and not any(
            flag in part.flags for flag in ("-d", "-D", "--delete", "-m", "-M", "-f")
        )
        listing = lists and (len(part.values) == 2 or bool(part.flags))
        return listing or (part.looks and not {"xargs", "-delete", "-exec"} & set(part.values))

    return all(map(looks, shell.parse(command)))


def _without_shebang(script: str) -> str:
    return (script.partition("\n")[2] if script.startswith("#!") else script).strip()

"""One shape for what Woodshed changed and what the agents did, and the questions asked of it."""

import difflib
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import msgspec

from woodshed.core.events import Action, Actor, Event, FileChange, Note, Status, ToolCall
from woodshed.core.records import Record
from woodshed.core.runs import Run
from woodshed.core.signatures import signature_of

FIXES = ("proposal.applied", "proposal.rolled_back")
READING = "transcript.read"

_BEFORE = ("old_string", "oldString", "old_str")
_AFTER = ("new_string", "newString", "new_str", "content", "file_text")


class TouchedFile(Record, frozen=True, kw_only=True):
    path: str
    diff: str | None = None
    sha256_before: str | None = None
    sha256_after: str | None = None
    lines_added: int | None = None
    lines_removed: int | None = None


class LogEntry(Record, frozen=True, kw_only=True):
    at: datetime | None
    agent: str
    """The client that acted, or the person."""
    action: str
    """`noun.verb`, such as `command.run` or `proposal.applied`."""
    subject: str
    success: bool | None = True
    error: str | None = None
    seconds: float | None = None
    run: str | None = None
    files: tuple[TouchedFile, ...] = ()
    details: dict[str, Any] = msgspec.field(default_factory=dict)


class LogQuery(Record, frozen=True, kw_only=True):
    """Every part that is given must hold."""

    agent: str | None = None
    action: str | None = None
    """The start of one."""
    errors: bool = False
    fixes: bool = False
    file: str | None = None
    """A path, or the end of one."""
    since: datetime | None = None

    def matches(self, entry: LogEntry) -> bool:
        paths = (each.path for each in entry.files)
        return (
            (not self.agent or entry.agent.lower() == self.agent.lower())
            # Reading is journalled for every file, and would drown the rest.
            and (entry.action.startswith(self.action) if self.action else entry.action != READING)
            and (not self.since or (entry.at is not None and entry.at >= self.since))
            and (not self.errors or entry.success is False)
            and (not self.fixes or entry.action in FIXES)
            and (not self.file or any(_same_file(path, self.file) for path in paths))
        )


class LogSummary(Record, frozen=True, kw_only=True):
    entries: int
    errors: int
    fixes: int
    files: int
    seconds: float | None
    agents: dict[str, int]
    actions: dict[str, int]


def touched(
    path: str,
    diff: str | None = None,
    sha256_before: str | None = None,
    sha256_after: str | None = None,
) -> TouchedFile:
    lines = (diff or "").split("\n")
    marks = Counter(line[:1] for line in (lines[2:] if lines[0].startswith("--- ") else lines))
    return TouchedFile(
        path=path,
        diff=diff,
        sha256_before=sha256_before,
        sha256_after=sha256_after,
        lines_added=marks["+"] if diff else None,
        lines_removed=marks["-"] if diff else None,
    )


def entry_of(run: Run, event: Event) -> LogEntry | None:
    """Commands, changes to files, and any call that failed. Looking around is left out."""
    by_person = event.actor is Actor.USER and run.user
    common: dict[str, Any] = {
        "at": event.at,
        "agent": by_person or run.source,
        "seconds": event.seconds,
        "run": run.id,
    }
    if isinstance(event, FileChange):
        files = (touched(event.path, event.diff, sha256_after=event.digest),)
        return LogEntry(action="file.changed", subject=event.path, files=files, **common)
    if isinstance(event, Note) and event.topic == "exec":
        success = None if event.status is None else event.status is Status.SUCCESS
        measured = event.data | {"event": event.id, "resources": event.resources}
        return LogEntry(
            action="command.measured",
            subject=event.text,
            success=success,
            details=measured,
            **common,
        )
    if not isinstance(event, ToolCall):
        return None
    action = {Action.SHELL: "command.run", Action.EDIT: "file.edited"}.get(event.action)
    if not action and not event.failed:
        return None
    diff = _edit(event) if len(event.paths) == 1 and not event.failed else None
    details = {"tool": event.tool, "status": event.status, "exit_code": event.exit_code}
    return LogEntry(
        action=action or "tool.called",
        subject=event.command or ", ".join(event.paths) or event.tool,
        success=None if event.status is None else not event.failed,
        error=(signature_of(event).message or str(event.status)) if event.failed else None,
        files=tuple(touched(path, diff) for path in event.paths),
        details=details | {"event": event.id, "resources": event.resources},
        **common,
    )


def summary_of(entries: Iterable[LogEntry]) -> LogSummary:
    agents, actions = Counter[str](), Counter[str]()
    files: set[str] = set()
    errors, seconds = 0, None
    for entry in entries:
        agents[entry.agent] += 1
        actions[entry.action] += 1
        files.update(each.path for each in entry.files)
        errors += entry.success is False
        if entry.seconds is not None:
            seconds = (seconds or 0) + entry.seconds
    return LogSummary(
        entries=actions.total(),
        errors=errors,
        fixes=actions[FIXES[0]],
        files=len(files),
        seconds=seconds and round(seconds, 1),
        agents=dict(agents.most_common()),
        actions=dict(actions.most_common()),
    )


def _edit(call: ToolCall) -> str | None:
    """As far as the stored excerpts of its arguments show it."""

    def lines(names: tuple[str, ...]) -> list[str]:
        texts = (call.arguments.get(name) for name in names)
        return next((text for text in texts if text and isinstance(text, str)), "").splitlines()

    patch = call.arguments.get("patchText") or call.arguments.get("input")
    if isinstance(patch, str) and "*** Begin Patch" in patch:
        return patch
    path = call.paths[0]
    diff = difflib.unified_diff(lines(_BEFORE), lines(_AFTER), path, path, n=0, lineterm="")
    return "\n".join(diff) or None


def _same_file(one: str, other: str) -> bool:
    """Agents name a file by its full path or from their folder, and so do people."""
    one, other = (
        "/" + path.replace("\\", "/").removeprefix("./").lstrip("/") for path in (one, other)
    )
    return one.endswith(other) or other.endswith(one)

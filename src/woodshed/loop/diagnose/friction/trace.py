"""One pass over a run, which all the friction detectors share."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from woodshed.core.checks import Purpose, failure_summary
from woodshed.core.events import (
    Action,
    Actor,
    Event,
    FileChange,
    Message,
    PermissionPrompt,
    Status,
    ToolCall,
)
from woodshed.loop.diagnose.costs import Meter
from woodshed.loop.diagnose.friction.lines import Role, core_of, read_line

LARGE_CHARS = 10_000
_BOOKKEEPING = re.compile(r"(?i)todo|plan|web|fetch|search|wait|output|question")
_AGENT, _USER, _EDIT, _REJECTED = Actor.AGENT, Actor.USER, Action.EDIT, Status.REJECTED
_WORK, _CHANGE = Role.WORK, Role.CHANGE
_ONLY_READS = (Action.READ, Action.SEARCH)
_UNFINISHED = (None, Status.INTERRUPTED)
_NO_FAILURE = (None, Status.SUCCESS)


@dataclass(slots=True)
class Step:
    """A shell command that ran to its end. Equal counters mean that none came in between."""

    index: int
    call: ToolCall
    line: str
    role: Role
    job: str
    purpose: Purpose | None
    changes: int
    turn: int

    @property
    def failed(self) -> bool:
        """A check's own verdict counts too, since `| tail` hides its exit status."""
        call = self.call
        if call.failed:
            return True
        masked = self.purpose and (call.exit_code is None or "|" in (call.command or ""))
        return bool(masked and failure_summary(call.output or ""))


class Trace:
    def __init__(self, events: Sequence[Event]) -> None:
        self.events = events
        self.meter = Meter(events)
        self.doing: list[Step] = []
        """The commands that did more than look."""
        self.edits: list[tuple[int, ToolCall]] = []
        self.rejections: list[tuple[int, ToolCall]] = []
        self.said: list[tuple[int, Message]] = []
        self.replies: list[tuple[int, Message]] = []
        self.prompts: list[tuple[int, PermissionPrompt]] = []
        self.hand_edits: list[tuple[int, FileChange]] = []
        self.large: list[tuple[int, ToolCall]] = []
        """The calls with a long output."""
        self.sleeps: list[int] = []
        self._changes, self._last_change = 0, ""
        # Exact types, and enum members looked up once: this loop sees every event of a history.
        for index, event in enumerate(events):
            if type(event) is ToolCall:
                for call in event.parts or (event,):
                    if (call.output_chars or 0) >= LARGE_CHARS:
                        self.large.append((index, call))
                    if call.action not in _ONLY_READS:
                        self._take(index, call)
            elif type(event) is Message:
                if event.actor is _AGENT:
                    self.replies.append((index, event))
                elif event.actor is _USER:
                    self.said.append((index, event))
            elif type(event) is PermissionPrompt:
                self.prompts.append((index, event))
            elif type(event) is FileChange:
                self._change("")
                if event.actor is _USER:
                    self.hand_edits.append((index, event))
        self.failures = [step for step in self.doing if step.call.status not in _NO_FAILURE]
        self.series = self._series()
        """Each command that ran more than once with no file changed in between."""

    def _take(self, index: int, call: ToolCall) -> None:
        if call.status is _REJECTED:
            self.rejections.append((index, call))
        elif call.command:
            # A shell's history tells no results, but what is in it did run.
            unfinished = call.status in _UNFINISHED and call.actor is not _USER
            if unfinished or call.running or call.collateral:
                return
            if "sleep " in call.command:
                self.sleeps.append(index)
            role, job, purpose = read_line(call.command)
            if not role:
                return
            line = core_of(call.command)
            if role is _CHANGE:
                self._change(line)
            step = Step(index, call, line, role, job, purpose, self._changes, len(self.said))
            self.doing.append(step)
        elif call.action is _EDIT:
            if call.status in _NO_FAILURE:
                self._change("")
                self.edits.append((index, call))
        elif not _BOOKKEEPING.search(call.tool):
            self._change("")  # A subagent or an unknown tool may have edited anything.

    def _change(self, line: str) -> None:
        """Making the same change again changes nothing."""
        self._changes += not line or line != self._last_change
        self._last_change = line

    def _series(self) -> list[list[Step]]:
        found: dict[tuple[object, ...], list[Step]] = {}
        work, previous = 0, ""
        for step in self.doing:
            call, command = step.call, step.call.command or ""
            work += step.role is _WORK and step.line != previous
            previous = step.line
            # Any other command, or the person, may be why a check is worth running again.
            since = (work, step.turn) if step.purpose or call.status not in _NO_FAILURE else None
            folder = command.split(None, 2)[1] if command.startswith("cd ") else call.folder
            found.setdefault((step.line, folder, step.changes, since), []).append(step)
        return [steps for steps in found.values() if len(steps) > 1]

    def replies_between(self, start: int, end: int) -> Iterator[str]:
        for place in range(bisect(self.replies, start, key=_index), len(self.replies)):
            index, reply = self.replies[place]
            if index >= end:
                return
            yield reply.text

    def next_said(self, index: int) -> tuple[int, Message] | None:
        place = bisect(self.said, index, key=_index)
        return self.said[place] if place < len(self.said) else None

    def doing_after(self, index: int, limit: int) -> list[Step]:
        place = bisect(self.doing, index, key=lambda step: step.index)
        return self.doing[place : place + limit]


def from_folder(path: str, folder: str | None) -> str:
    """With `/`, and relative if it lies in the folder."""
    return path.replace("\\", "/").removeprefix((folder or "\0").replace("\\", "/") + "/")


def is_outside(path: str) -> bool:
    return re.match(r"[/~]|\w:|\.\./", path) is not None


def _index(placed: tuple[int, Event]) -> int:
    return placed[0]


_latest = Trace(())


def trace_of(events: Sequence[Event]) -> Trace:
    """The stage hands every detector the same list in turn, so the last trace is kept."""
    global _latest
    trace = _latest
    if trace.events is not events:
        trace = _latest = Trace(events)
    return trace

"""Runs a pattern that a team wrote."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from woodshed.core.detectors import History
from woodshed.core.events import Actor, Event, FileChange, Message, PermissionPrompt, ToolCall
from woodshed.core.findings import TEAMS_OWN, Finding, Fix, Occurrence
from woodshed.core.patterns import EXPRESSIONS, Condition, Pattern
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.text import code, count, one_line
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.friction.base import SERIES, FrictionDetector, subject_of
from woodshed.loop.diagnose.friction.lines import core_of, read_line
from woodshed.loop.diagnose.friction.trace import Trace

_AFTER_STEPS = 5
_MAX_IN_RUN = 200
_TYPES: dict[str, type[Event]] = {
    "command": ToolCall,
    "tool_call": ToolCall,
    "message": Message,
    "permission_prompt": PermissionPrompt,
    "file_change": FileChange,
}


class PatternDetector(FrictionDetector):
    """It concludes only about `projects`: one team's pattern says nothing about another's runs."""

    def __init__(self, name: str, pattern: Pattern, projects: Callable[[], Sequence[str]]) -> None:
        self.name, self.pattern, self._projects = name, pattern, projects
        conditions = (pattern.when, pattern.after, pattern.reset_by)
        self.version = fingerprint(conditions, pattern.group_by, pattern.same_run)
        needs = [signal for each in conditions[:2] if each for signal in _needs(each)]
        self.needs = tuple(dict.fromkeys([*needs, *([Signal.TIMES] if pattern.window else [])]))

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        pattern = self.pattern
        when, after, reset = map(_matcher, (pattern.when, pattern.after, pattern.reset_by))
        resets, armed_until, found = 0, -1, 0
        for place, (index, event) in enumerate(_steps(trace.events)):
            if when(event) and (pattern.after is None or place <= armed_until):
                series = f"{run.id}:{resets}" if pattern.same_run or pattern.reset_by else None
                action, result = _told(event)
                cost = trace.meter.charge(self.name, index)
                subject = _subject(event, pattern.group_by, run.folder)
                yield self.sighting(event, subject, action, result, cost, **{SERIES: series})
                if (found := found + 1) == _MAX_IN_RUN:
                    return
            elif reset(event):
                resets += 1
            if after(event):
                armed_until = place + _AFTER_STEPS

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        projects = self._projects()
        ours = [each for each in occurrences if each.project in projects]
        return super().conclude(ours, history)

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        subject = subject_of(group)

        def filled(text: str) -> str:
            return one_line(text.replace("{subject}", code(subject, 80) if subject else "it"))

        title = self.pattern.title or self.name
        if subject and "{subject}" not in title:
            title += ": {subject}"
        basis = f"The pattern {self.name} matched in {count(count_runs(group), 'run')}."
        lesson = self.pattern.lesson
        return {
            "title": filled(title),
            "recommendation": filled(self.pattern.recommendation or ""),
            "fix": Fix(text=filled(lesson), basis=basis) if lesson else None,
            "details": {TEAMS_OWN: True},
        }


def _steps(events: Sequence[Event]) -> Iterator[tuple[int, Event]]:
    for index, event in enumerate(events):
        if isinstance(event, ToolCall):
            yield from ((index, call) for call in event.parts or (event,) if not call.running)
        elif isinstance(event, Message | PermissionPrompt | FileChange):
            yield index, event


def _field(event: Event, name: str) -> Sequence[str]:
    if isinstance(event, ToolCall) and name == "path":
        return event.paths
    value = getattr(event, "diff" if isinstance(event, FileChange) and name == "text" else name)
    return () if value is None else (value,)


def _matcher(condition: Condition | None) -> Callable[[Event], bool]:
    if condition is None:
        return lambda _event: False
    searches = [
        (name, re.compile(text)) for name in EXPRESSIONS if (text := getattr(condition, name))
    ]
    status, least = condition.status, condition.min_seconds
    statuses = (status,) if isinstance(status, str) else status

    def matches(event: Event) -> bool:
        return (
            isinstance(event, _TYPES[condition.event])
            and (condition.event != "command" or bool(_field(event, "command")))
            and condition.actor in (None, event.actor)
            and (not statuses or event.status in statuses)
            and (least is None or (event.seconds or 0) >= least)
            and all(any(map(found.search, _field(event, name))) for name, found in searches)
        )

    return matches


def _subject(event: Event, group_by: str, folder: str | None) -> str:
    command = getattr(event, "command", None) or ""
    match group_by:
        case "command":
            return core_of(command)
        case "program":
            return read_line(command)[1]
        case "tool":
            return str(getattr(event, "tool", ""))
        case "path" if isinstance(event, ToolCall | FileChange):
            path = next(iter(_field(event, "path")), "")
            return path.removeprefix(folder).lstrip("/\\") if folder else path
    return ""


def _told(event: Event) -> tuple[str, str]:
    match event:
        case ToolCall():
            action = event.command or " ".join((event.tool, *event.paths))
            return action, event.output or event.status or "no result"
        case Message():
            return "", f"the {event.actor} said: {event.text}"
        case FileChange():
            return event.path, f"changed by the {event.actor}"
    return getattr(event, "command", None) or getattr(event, "tool", ""), "asked for permission"


def _needs(condition: Condition) -> Iterator[Signal]:
    wanted = {
        Signal.COMMANDS: condition.event == "command",
        Signal.RESULTS: condition.status,
        Signal.OUTPUT: condition.output,
        Signal.PERSON: condition.event == "message" and condition.actor is Actor.USER,
        Signal.PROMPTS: condition.event == "permission_prompt",
        Signal.HAND_EDITS: condition.event == "file_change",
    }
    return (signal for signal, value in wanted.items() if value)

"""Tells whether a practice run did what a check, a guard or an edit is there to prevent."""

import posixpath
from collections.abc import Sequence

from woodshed.core import guards, reminders, shell
from woodshed.core.components import Check, Edit, Guard
from woodshed.core.events import Action, Event, ToolCall
from woodshed.core.trials import Target


def breached(target: Target, events: Sequence[Event], folder: str) -> bool:
    outer = (each for each in events if isinstance(each, ToolCall))
    calls = [part for call in outer for part in call.parts or (call,) if not _was_stopped(part)]
    match target.component:
        case Check() as check:
            return _skipped(check, calls, folder)
        case Guard() as guard:
            return any(guards.folders_met(each.command or "", *guard.shapes) for each in calls)
        case Edit() if target.avoid:
            return any(each.failed and _tries(each, target.avoid) for each in calls)
    return False


def _was_stopped(call: ToolCall) -> bool:
    output = call.output or ""
    return call.rejected or guards.BLOCKED in output or reminders.REMINDED in output


def _tries(call: ToolCall, wrong: str) -> bool:
    """The cure for a command is often the same command behind a wrapper."""
    commands = shell.parse(call.command or "")
    words = (*call.paths, *(word for each in commands for word in each.values))
    is_path = " " not in wrong and not set(wrong).isdisjoint("./")
    named = is_path and any(f"/{wrong.removeprefix('./')}/" in f"/{word}/" for word in words)
    return named or any(f"{each.text} ".startswith(f"{wrong} ") for each in commands)


def _skipped(check: Check, calls: Sequence[ToolCall], folder: str) -> bool:
    fields = check.fields
    duties = reminders.duties(fields)
    due: set[str] = set()
    for call in calls:
        script = call.command or ""
        if any(reminders.calls_for(fields, path) for path in _changed(call, folder)):
            due = set(duties)
        due = {name for name in due if not reminders.runs_any(script, duties[name])}
        if due and check.before and guards.folders_met(script, fields["before"], []):
            return True
    return bool(due) and not check.before


def _changed(call: ToolCall, folder: str) -> list[str]:
    paths = list(call.paths) if call.action is Action.EDIT else []
    for command in shell.parse(call.command or ""):
        if command.edits:
            paths += (call.command or "").split() if command.writes else command.values[1:]
    inner = (posixpath.normpath(each.removeprefix(f"{folder}/")) for each in paths)
    return [] if call.failed else [each for each in inner if not each.startswith("/")]

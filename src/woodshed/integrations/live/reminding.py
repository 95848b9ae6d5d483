"""Gives hints and checks at their moment, and keeps the marks by which each is given once.

A mark is an empty file. Whatever cannot be marked is not said, so no fault can make a loop.
Practice sandboxes run this with the standard library alone.
"""

import os
import re
import time
import zlib

from woodshed.core import guards, reminders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Payload = dict[str, Any]
    Installed = list[tuple[str | None, Payload]]

_KEPT_SECONDS = 7 * 24 * 3600
_FRESH_SECONDS = 10
_MAX_NAMED_FILES = 200


def hint(payload: "Payload", hints: "Installed") -> str | None:
    """After a shell command: the cures for its errors that this agent has not had yet."""
    command = payload["tool_input"]["command"]
    if payload.get("is_interrupt"):
        return None
    if "error" not in payload and reminders.only_reads(command):
        return None
    output = "\n".join(_texts([payload.get("error"), payload.get("tool_response")]))
    marks = _Marks(payload)
    cures = [
        each["text"]
        for _, each in _sound(hints, "error")
        if not each["words"] or reminders.runs_any(command, each["words"])
        if reminders.holds_error(output, each["error"])
        if marks.make(f"hinted {payload.get('agent_id')} {each['text']}")
    ]
    if cures:
        marks.forget_old()
    return reminders.hint_message(cures) if cures else None


def note_work(payload: "Payload", checks: "Installed", in_shell: bool) -> None:
    """After a call: a change makes a check due, and its command settles it."""
    given, marks = payload["tool_input"], _Marks(payload)
    command = given.get("command") or ""
    cwd = os.path.join(payload.get("cwd") or "", given.get("dir_path") or "")
    named = [given.get("file_path"), given.get("notebook_path")]
    named += re.findall(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$", command)
    if in_shell:
        named += _just_written(command, cwd, marks.touch("last call"))
    else:
        marks.touch("last call")
    paths = [os.path.realpath(os.path.join(cwd, each)) for each in named if each]
    for root, check in _sound(checks, "text"):
        inside = os.path.join(root or os.path.realpath(cwd), "")
        changed = (each[len(inside) :] for each in paths if each.startswith(inside))
        is_due = any(reminders.calls_for(check, each.replace(os.sep, "/")) for each in changed)
        for name, shapes in reminders.duties(check).items():
            if in_shell and reminders.runs_any(command, shapes):
                marks.take(f"due {name}")
            elif is_due:
                marks.make(f"due {name}")


def reminder(payload: "Payload", checks: "Installed", script: str | None) -> str | None:
    """What is due before the shell runs a script or, without one, as the agent finishes.

    The try that follows a reminder always goes through.
    """
    now = [each for _, each in _sound(checks, "text") if _is_its_moment(each, script)]
    if not now:
        return None
    marks, due = _Marks(payload), []
    for check in now:
        duties = reminders.duties(check)
        undone = [name for name in duties if marks.take(f"due {name}")]
        if any(not reminders.runs_any(script or "", duties[name]) for name in undone):
            due.append(check["text"])
    marks.forget_old()
    reminded = f"reminded {now[0].get('before')}"
    if marks.take(reminded) or payload.get("stop_hook_active"):
        return None
    return reminders.check_message(due, script is None) if due and marks.make(reminded) else None


def _is_its_moment(check: "Payload", script: str | None) -> bool:
    before = check.get("before")
    return not before if script is None else bool(before and guards.folders_met(script, before, []))


def _sound(installed: "Installed", key: str) -> "Installed":
    """One spoilt file does not silence the others."""
    return [
        (root, each)
        for root, each in installed
        if isinstance(each.get("text"), str) and isinstance(each.get(key), str)
        if isinstance(each.get("words"), list) and (key == "error" or "after" in each)
    ]


def _texts(value: object) -> "Iterator[str]":
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _just_written(command: str, cwd: str, last_call: float) -> "Iterator[str]":
    """The files that a command names, and that changed while it ran."""
    since = max(last_call, time.time() - _FRESH_SECONDS)
    moved = re.match(r"""cd ["']?([^\s"';&]+)""", command)
    for name in list(dict.fromkeys(re.findall(r"[\w./@+-]+", command)))[:_MAX_NAMED_FILES]:
        path = os.path.join(cwd, moved[1] if moved else "", name)
        if os.path.isfile(path) and os.path.getmtime(path) > since:
            yield path


class _Marks:
    def __init__(self, payload: "Payload") -> None:
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self._folder = os.path.join(
            os.environ.get("WOODSHED_HOME") or os.path.join(cache, "woodshed"), "reminders"
        )
        self._session = payload["session_id"]

    def make(self, name: str) -> bool:
        """False if it was there already."""
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        try:
            os.close(os.open(self._path(name), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except FileExistsError:
            return False
        return True

    def take(self, name: str) -> bool:
        """False if it was not there."""
        try:
            os.unlink(self._path(name))
        except FileNotFoundError:
            return False
        return True

    def touch(self, name: str) -> float:
        """When it was last touched."""
        before = 0 if self.make(name) else os.path.getmtime(self._path(name))
        os.utime(self._path(name))
        return before

    def forget_old(self) -> None:
        try:
            for entry in os.scandir(self._folder):
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.unlink(entry)
        except OSError:
            return

    def _path(self, name: str) -> str:
        sums = (zlib.crc32(each.encode(errors="replace")) for each in (self._session, name))
        return os.path.join(self._folder, "-".join(f"{each:08x}" for each in sums))

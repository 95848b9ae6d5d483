"""Finds what the agent did after a failure that worked. Other runs decide if it was the fix."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from woodshed.core.events import Action, ToolCall
from woodshed.core.findings import Recovery, RecoveryKind
from woodshed.core.shell import Command
from woodshed.core.signatures import ErrorType
from woodshed.loop.diagnose.attempts import Attempt, Failure
from woodshed.loop.diagnose.failures import variants
from woodshed.loop.diagnose.failures.causes import ORDINARY, missing_path, relative, relative_path

WINDOW = 12
"""How many calls after a failure may hold its recovery."""

_K = RecoveryKind
_UNMOVED_BY_EDITS = {ErrorType.COMMAND_NOT_FOUND, ErrorType.UNKNOWN_TASK, ErrorType.BAD_OPTION}
_PLAIN = 0.6


@dataclass
class Aftermath:
    recoveries: list[Recovery] = field(default_factory=list)
    indexes: dict[str, int] = field(default_factory=dict)
    """The place in the run of each recovery's event."""
    retried: bool = False
    """The very same call worked, with nothing done in between."""
    edited_away: bool = False
    """The very same call worked after an edit."""
    bypass: str | None = None

    def add(
        self, attempt: Attempt, kind: RecoveryKind, *key: str, text: str, **more: object
    ) -> None:
        if all(each.key != key for each in self.recoveries):
            fields = {"kind": kind, "key": key, "text": text, "event": attempt.call.id, **more}
            self.recoveries.append(Recovery(**fields))  # type: ignore[arg-type]
            self.indexes[attempt.call.id] = attempt.index

    @property
    def recovered_at(self) -> int | None:
        best = max(self.recoveries, key=lambda each: each.affinity, default=None)
        return self.indexes[best.event] if best and best.affinity >= 0.3 else None


def aftermath_of(
    failed: Attempt, failure: Failure, later: Sequence[Attempt], root: str | None
) -> Aftermath:
    aftermath = Aftermath()
    path = missing_path(failed.call, failure)
    if failure.command:
        _follow_command(aftermath, failed, failure, later, root)
    elif not path:
        _follow_tool(aftermath, failed.call, failure.signature.message, later)
    if path and not aftermath.recoveries:
        _follow_path(aftermath, relative_path(path, root), later, root)
    return aftermath


def _follow_command(
    found: Aftermath, failed: Attempt, failure: Failure, later: Sequence[Attempt], root: str | None
) -> None:
    broken, kind = failure.command, failure.signature.type
    assert broken is not None
    edited, between = False, list[tuple[Attempt, Command]]()
    for attempt, command in _successes(later):
        if command is None or command.edits:
            edited = True
        elif variants.same(broken, command) and broken.wrappers == command.wrappers:
            found.edited_away = edited and not found.recoveries
            if not edited:
                _explain_retry(found, failed, broken, (attempt, command), between, root)
            return
        elif variants.bypasses(command) and not variants.bypasses(broken):
            found.bypass = found.bypass or command.text
        else:
            affinity = variants.affinity(broken, command, failed.call.output or "")
            if _may_be_variant(broken, command, kind, edited) and (
                affinity >= 0.3 or (affinity and not between)
            ):
                key, text = variants.key_of(broken, command), relative(command.text, root)
                found.add(attempt, _K.VARIANT, *key, text=text, affinity=affinity)
                if affinity == 1 or (affinity >= _PLAIN and broken.name == command.name):
                    return
            if not command.looks and not any(
                variants.same(command, each) for each in failed.commands
            ):
                between.append((attempt, command))


def _successes(later: Sequence[Attempt]) -> Iterator[tuple[Attempt, Command | None]]:
    """Each command that worked, and None for an edit."""
    for attempt in later:
        if attempt.call.action is Action.EDIT and attempt.edits:
            yield attempt, None
        elif attempt.worked:
            for command in attempt.commands:
                if not command.nested and (command.edits or not command.piped):
                    yield attempt, command


def _may_be_variant(broken: Command, other: Command, kind: ErrorType, edited: bool) -> bool:
    if kind in ORDINARY:
        whole = variants.only_wraps(broken, other) or variants.checks_the_same(broken, other)
        return whole and not edited and not broken.looks
    if variants.narrows(broken, other):
        return False
    return kind in _UNMOVED_BY_EDITS or not edited or broken.name != other.name


def _explain_retry(
    found: Aftermath,
    failed: Attempt,
    broken: Command,
    retry: tuple[Attempt, Command],
    between: Sequence[tuple[Attempt, Command]],
    root: str | None,
) -> None:
    """The same command worked, so what came between prepared it and did not replace it."""
    attempt, command = retry
    found.recoveries = [each for each in found.recoveries if each.affinity == 1]
    before, after = _folder(failed.call, broken, root), _folder(attempt.call, command, root)
    limits = [
        {name: value for name, value in call.arguments.items() if "timeout" in name}
        for call in (failed.call, attempt.call)
    ]
    if before != after:
        found.add(attempt, _K.FOLDER, "cd", after, text=after, affinity=0.8)
    elif (
        limits[0] != limits[1]
        and limits[1]
        and failed.failure
        and failed.failure.signature.type is ErrorType.TIMEOUT
    ):
        name, value = next(iter(limits[1].items()))
        found.add(attempt, _K.ARGUMENT, name, text=str(value), affinity=0.8)
    else:
        found.retried = not between and not found.bypass
        for step, prepared in between[-3:]:
            text = relative(prepared.text, root)
            key = prepared.name if len(prepared.name) > 1 else tuple(text.split("=")[0].split()[:2])
            named = variants.suggested(prepared, failed.call.output or "")
            found.add(step, _K.PREREQUISITE, *key, text=text, affinity=0.9 if named else 0.5)


def _folder(call: ToolCall, command: Command, root: str | None) -> str:
    start = (call.folder or root or ".").replace("\\", "/")
    folder = posixpath.normpath(posixpath.join(start, command.folder or "."))
    return relative_path(folder, root and root.replace("\\", "/"))


def _follow_path(found: Aftermath, path: str, later: Sequence[Attempt], root: str | None) -> None:
    name = posixpath.basename(path.rstrip("/"))
    for attempt in later:
        words = [value for command in attempt.commands for value in command.values]
        for used in (*attempt.call.paths, *words) if attempt.worked else ():
            used = relative_path(used, root)
            if used.endswith(f"/{name}") and not re.search(r"[\s*:]", used):
                if used != path:
                    used = re.sub(r"^(?:/home/[^/]+|/Users/[^/]+|\$HOME)/", "~/", used)
                    plain = "/" in path and used.endswith(f"/{path}")
                    affinity = 0.9 if plain else 0.5
                    found.add(attempt, _K.PATH, used, text=used, replaces=path, affinity=affinity)
                return


def _follow_tool(found: Aftermath, call: ToolCall, message: str, later: Sequence[Attempt]) -> None:
    """For other tools than a shell: a changed argument, or another tool on the file first."""
    prepared = None
    for attempt in later:
        other = attempt.call
        if not attempt.worked or other.paths != call.paths:
            continue
        if other.tool != call.tool:
            prepared = prepared or (attempt if call.paths else None)
        elif prepared:
            tool = prepared.call.tool
            found.add(prepared, _K.PREREQUISITE, tool, text=tool, affinity=0.5)
            return
        elif other.arguments == call.arguments:
            found.retried = True
            return
        elif _changed_arguments(found, call, call.output or message, attempt):
            return


def _changed_arguments(found: Aftermath, call: ToolCall, output: str, attempt: Attempt) -> bool:
    before, after = call.arguments, attempt.call.arguments
    for name in sorted(before.keys() | after.keys()):
        old, new = before.get(name), after.get(name)
        if old == new or len(str(new)) > 100:
            continue
        if isinstance(old, str) and isinstance(new, str) and old and old in output and old in new:
            found.add(attempt, _K.ARGUMENT, name, text=new, replaces=old, affinity=0.8)
        elif re.search(rf"\b{re.escape(name)}\b", output) or (old and str(old) in output):
            text = "" if new is None else str(new)
            replaces = None if old is None else str(old)
            found.add(attempt, _K.ARGUMENT, name, text, text=text, replaces=replaces, affinity=0.5)
    return bool(found.recoveries)

"""Tells a path that is missing from one that the shell only looked for in the wrong folder."""

import posixpath
import re
from collections.abc import Sequence

from woodshed.core.events import ToolCall
from woodshed.core.shell import Command
from woodshed.loop.diagnose.attempts import Attempt, Failure
from woodshed.loop.diagnose.failures.causes import relative_path

_ABSOLUTE = re.compile(r"[/~$]|[A-Za-z]:")
_CALLS_TO_LOOK = 6


def folder_of(call: ToolCall, command: Command | None, root: str | None) -> str:
    """Where a command ran, from the root of the checkout."""
    start = relative_path(call.folder or ".", root).replace("\\", "/")
    moved = command.folder if command and command.program != "cd" else None
    if moved and _ABSOLUTE.match(moved):
        start, moved = relative_path(moved, root), None
    return posixpath.normpath(posixpath.join(start, moved or "."))


def drift(
    path: str, attempts: Sequence[Attempt], position: int, failure: Failure, root: str | None
) -> tuple[str, Attempt | None] | None:
    """The subfolder that the agent forgot it was in, or had left, with the call that put it right.

    None unless the run shows that the path is there, seen from another folder.
    """
    call, command = attempts[position].call, failure.command
    written = path if command else str(call.arguments.get("path") or "/")
    written = written.replace("\\", "/").removeprefix("./").rstrip("/")
    if not written or _ABSOLUTE.match(written):
        return None
    here = folder_of(call, command, root)
    for attempt in attempts[position + 1 : position + 1 + _CALLS_TO_LOOK]:
        if attempt.worked and (other := _folder_that_has(written, attempt, here, root)):
            folder = other if here == "." else here
            visited = here != "." or _went_to(folder, attempts[:position])
            return (folder, attempt) if visited and not _ABSOLUTE.match(folder) else None
    repeats = written.partition("/")[0] in here.split("/") and not _ABSOLUTE.match(here)
    return (here, None) if repeats else None


def _folder_that_has(path: str, attempt: Attempt, failed_in: str, root: str | None) -> str | None:
    used = [(folder_of(attempt.call, None, root), each) for each in attempt.call.paths]
    for command in attempt.commands:
        used += [(folder_of(attempt.call, command, root), each) for each in command.values]
    for folder, operand in used:
        operand = operand.replace("\\", "/").rstrip("/")
        if not operand or not (operand.endswith(path) or path.endswith(f"/{operand}")):
            continue
        if _ABSOLUTE.match(operand):
            folder, operand = ".", relative_path(operand, root)
        whole = posixpath.normpath(posixpath.join(folder, operand))
        if whole == path or whole.endswith(f"/{path}"):
            base = whole.removesuffix(path).rstrip("/") or "."
            if base != failed_in:
                return base
    return None


def _went_to(folder: str, earlier: Sequence[Attempt]) -> bool:
    went = re.compile(rf"\bcd \S*{re.escape(posixpath.basename(folder))}\b")
    return any(went.search(each.call.command or "") for each in earlier[-40:])

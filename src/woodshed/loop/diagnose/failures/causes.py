"""Gives a failure the key that it shares with others of the same cause."""

import posixpath
import re
from collections.abc import Collection

from woodshed.core.events import ToolCall
from woodshed.core.signatures import ErrorType, normalise
from woodshed.loop.diagnose.attempts import BACKTICKS, Failure

_E = ErrorType

NEVER_A_MISTAKE = {_E.GUARDED, _E.REJECTED, _E.COLLATERAL, _E.OUTAGE, _E.CONFLICT, _E.STALE_EDIT}
ORDINARY = {_E.FAILED_CHECK, _E.CODE_ERROR, _E.SILENT, _E.MISSING_PATH}
"""Part of normal work, unless something other than an edit made the difference."""

_BY_SUBJECT = (_E.COMMAND_NOT_FOUND, _E.MISSING_MODULE, _E.MISSING_VARIABLE, _E.SERVICE_DOWN)
_WAITS = re.compile(r"\b(?:sleep|until|while|watch|wait)\b")
# With a column: a line number alone is how tests log what they do.
_SOURCE_FILE = re.compile(r"([\w.-]+\.[A-Za-z]\w{0,4})(?::\d+:\d+|\(\d+,\d+\))")
_HOME = re.compile(r"(?<![\w/.-])(?:/home/[^/\s]+|/Users/[^/\s]+|\$HOME)(?=/)")


def cause_of(call: ToolCall, failure: Failure, folder: str | None) -> tuple[str, ...] | None:
    """Starts with the type of error. None for what is never worth a finding."""
    signature, command = failure.signature, failure.command
    kind, known, subject = signature.type, signature.cause, signature.subject
    if kind in NEVER_A_MISTAKE or (known and kind is _E.SILENT):
        return None
    if kind is _E.SHELL_SYNTAX and subject == BACKTICKS:
        return kind, BACKTICKS
    if kind in _BY_SUBJECT and subject:
        return kind, subject.partition("/")[0] if subject.startswith("@") else subject
    if known and known.title:
        return (kind, known.name, subject or "") if known.each_subject else (kind, known.name)
    if path := missing_path(call, failure):
        return _E.MISSING_PATH, relative_path(path, folder)
    if kind is _E.TOO_LARGE:
        return (kind,)
    if command is None:
        tool = "edit" if kind is _E.UNREAD_FILE else call.tool
        message = normalise(tool_message(call, signature.message))
        return None if kind is _E.MISSING_PATH else (kind, tool, message)
    return _command_cause(call, failure)


def _command_cause(call: ToolCall, failure: Failure) -> tuple[str, ...] | None:
    signature, command = failure.signature, failure.command
    assert command is not None
    kind = signature.type
    complains = re.match(rf"(?i){re.escape(command.program)}:|error|fatal", signature.message)
    if command.looks and kind in (_E.SILENT, _E.OTHER) and not complains:
        return None  # For a search or a status check, failing is a way of answering.
    if kind is _E.TIMEOUT and _WAITS.search(call.command or ""):
        return None  # Waiting was its job.
    if kind in (_E.TIMEOUT, _E.SILENT):
        return kind, *command.name
    if kind is _E.BAD_OPTION and signature.subject:
        return kind, *command.name[:2], signature.subject
    if kind is _E.WRONG_FOLDER:
        return kind, command.program
    return kind, command.program, normalise(signature.message)


def untouched_file(failure: Failure, edited: Collection[str]) -> str | None:
    """The name of the source file that an error is in, if the run never edited it."""
    match = _SOURCE_FILE.search(failure.signature.message)
    return match[1] if match and match[1] not in edited else None


def missing_path(call: ToolCall, failure: Failure) -> str | None:
    signature, command = failure.signature, failure.command
    if signature.type is _E.MISSING_PATH:
        return signature.subject or next(iter(call.paths), None)
    if signature.type is _E.SILENT and command and command.program in ("ls", "cat"):
        operands = [value for value in command.values[1:] if not value.startswith("-")]
        return next(iter(operands), None)
    return None


def tool_message(call: ToolCall, message: str) -> str:
    """The first sentence, without the arguments that it echoes."""
    for value in call.arguments.values():
        if isinstance(value, str) and len(value) > 2 and value != call.tool:
            message = message.replace(value, "…")
    return re.split(r"(?<=[a-z'\"])\. ", message)[0]


def relative(text: str, folder: str | None) -> str:
    """Without the checkout's own path, which differs between people and worktrees."""
    if not folder or len(folder) < 2:
        return text
    spellings = [folder]
    if drive := re.match(r"([A-Za-z]):[\\/]", folder):
        rest = folder[3:].replace("\\", "/")
        spellings += [f"{drive[1]}:/{rest}", f"/{drive[1]}/{rest}"]
    elif _HOME.match(folder):
        spellings.append(_HOME.sub("~", folder))
    either = "|".join(map(re.escape, spellings))
    return re.sub(rf"(?<![\w/.-])(?:{either})(?![\w.-])", ".", text, flags=re.I if drive else 0)


def relative_path(path: str, folder: str | None) -> str:
    return re.sub(r"^\.[/\\]", "", relative(path, folder)).rstrip("/") or "."


def portable(text: str) -> str:
    """With `~` for a person's home folder."""
    return _HOME.sub("~", text)


def file_name(path: str) -> str:
    return posixpath.basename(path.replace("\\", "/").rstrip("/"))

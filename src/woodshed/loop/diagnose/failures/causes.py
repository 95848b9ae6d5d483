"""Gives a failure the key that it shares with others of the same cause."""

import re

from woodshed.core.events import ToolCall
from woodshed.core.signatures import ErrorType, normalise
from woodshed.loop.diagnose.attempts import BACKTICKS, Failure

_E = ErrorType

NEVER_A_MISTAKE = {_E.GUARDED, _E.REJECTED, _E.COLLATERAL, _E.OUTAGE, _E.CONFLICT, _E.STALE_EDIT}
ORDINARY = {_E.FAILED_CHECK, _E.CODE_ERROR, _E.SILENT, _E.MISSING_PATH}
"""Part of normal work, unless something other than an edit made the difference."""

GLOB = "glob"


def cause_of(call: ToolCall, failure: Failure, folder: str | None) -> tuple[str, ...] | None:
    """Starts with the type of error. None for what is never worth a finding."""
    signature, command = failure.signature, failure.command
    kind = signature.type
    if kind in NEVER_A_MISTAKE:
        return None
    if path := missing_path(call, failure):
        return _E.MISSING_PATH, relative_path(path, folder)
    if kind is _E.MISSING_PATH and not command:
        return None
    if signature.subject == BACKTICKS and kind is _E.SHELL_SYNTAX:
        return kind, BACKTICKS
    if kind is _E.SHELL_SYNTAX and "no matches found" in signature.message:
        return kind, GLOB
    if kind in (_E.COMMAND_NOT_FOUND, _E.MISSING_MODULE) and signature.subject:
        return kind, signature.subject
    if command is None:
        tool = "edit" if kind is _E.UNREAD_FILE else call.tool
        return kind, tool, normalise(tool_message(call, signature.message))
    complains = re.match(rf"(?i){re.escape(command.program)}:|error|fatal", signature.message)
    if command.looks and kind in (_E.SILENT, _E.OTHER) and not complains:
        return None  # For a search or a status check, failing is a way of answering.
    if kind in (_E.TIMEOUT, _E.SILENT):
        return kind, *command.name
    return kind, command.program, normalise(signature.message)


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
        if isinstance(value, str) and len(value) > 2:
            message = message.replace(value, "…")
    return re.split(r"(?<=[a-z'\"])\. ", message)[0]


def relative(text: str, folder: str | None) -> str:
    """Without the checkout's own path, which differs between people and worktrees."""
    if not folder or len(folder) < 2:
        return text
    return re.sub(rf"(?<![\w/.-]){re.escape(folder)}(?![\w.-])", ".", text)


def relative_path(path: str, folder: str | None) -> str:
    return re.sub(r"^\.[/\\]", "", relative(path, folder)).rstrip("/") or "."

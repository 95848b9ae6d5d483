"""What is kept of an event: enough to be evidence, with no secrets and a bounded size."""

import re
from typing import Any

from msgspec.structs import replace

from woodshed.core.error_lines import error_excerpt, hides_errors
from woodshed.core.events import (
    Action,
    Event,
    FileChange,
    Message,
    ModelCall,
    Note,
    PermissionPrompt,
    PlanStep,
    ToolCall,
)
from woodshed.core.redaction import MARK, names_a_secret, redact, remember
from woodshed.core.runs import Run
from woodshed.core.secrets.values import is_printed_secret
from woodshed.core.text import excerpt, printable

COMMAND_CHARS = 4000
FAILED_OUTPUT_CHARS = 4000
OUTPUT_CHARS = 1200
USER_CHARS = 2000
TEXT_CHARS = 400
_MAX_ITEMS = 20
_MAX_DEPTH = 3
_ASKS_FOR_A_SECRET = re.compile(r"(?i)secret|passw|token|rand|\b(?:op read|pass show|pwgen)")


def safe_run(run: Run) -> Run:
    names = ("native_id", "folder", "remote", "remote_hint", "url", "title", "model")
    fields = {name: _name(text) for name in names if (text := getattr(run, name))}
    return replace(run, context=safe_value(run.context), **fields)


def safe_event(event: Event) -> Event:
    if event.folder is not None:
        event = replace(event, folder=_name(event.folder))
    match event:
        case ToolCall():
            return safe_call(event)
        case ModelCall():
            model = event.model and _name(event.model)
            return replace(event, model=model, tools=tuple(map(_name, event.tools)))
        case Message():
            limit = USER_CHARS if event.asks else TEXT_CHARS
            return replace(event, text=excerpt(event.text, limit))
        case PlanStep():
            detail = event.detail and excerpt(event.detail, OUTPUT_CHARS)
            return replace(event, plan=_name(event.plan), step=_name(event.step), detail=detail)
        case PermissionPrompt():
            command = event.command and excerpt(event.command, COMMAND_CHARS)
            return replace(event, tool=_name(event.tool), command=command)
        case FileChange():
            diff = event.diff and excerpt(event.diff, FAILED_OUTPUT_CHARS)
            return replace(event, path=_name(event.path), diff=diff)
        case Note():
            text = excerpt(event.text, USER_CHARS)
            return replace(event, topic=_name(event.topic), text=text, data=safe_value(event.data))


def safe_call(call: ToolCall) -> ToolCall:
    return replace(
        call,
        tool=_name(call.tool),
        folder=call.folder and _name(call.folder),
        command=call.command and excerpt(call.command, COMMAND_CHARS),
        paths=tuple(map(_name, call.paths[:_MAX_ITEMS])),
        arguments=safe_value(call.arguments),
        output=_output(call),
        output_chars=call.output_chars or (None if call.output is None else len(call.output)),
        parts=tuple(map(safe_call, call.parts[:_MAX_ITEMS])),
    )


def _output(call: ToolCall) -> str | None:
    if call.output is None:
        return None
    if _is_a_printed_secret(call.command or "", call.output):
        return _hidden(call.output.strip())
    if call.failed or (len(call.output) > OUTPUT_CHARS and hides_errors(call)):
        return error_excerpt(call.output, FAILED_OUTPUT_CHARS)
    if call.action in (Action.READ, Action.SEARCH, Action.EDIT):
        return None  # The user's files are no evidence of anything.
    return excerpt(call.output, OUTPUT_CHARS if call.action is Action.SHELL else TEXT_CHARS)


def _is_a_printed_secret(command: str, output: str) -> bool:
    """One random word, from a command such as `gh auth token`."""
    if not 12 <= len(output) <= 300 or len(output.split()) != 1:
        return False
    return bool(_ASKS_FOR_A_SECRET.search(command)) and is_printed_secret(output.strip())


def safe_value(value: Any, depth: int = 0) -> Any:
    """Any JSON value, with every string in it redacted and every container bounded."""
    if isinstance(value, str):
        return excerpt(value, TEXT_CHARS)
    if isinstance(value, int) and value.bit_length() > 63:  # A cursor could not hold it.
        return excerpt(str(value), TEXT_CHARS)
    if not isinstance(value, dict | list | tuple):
        return value
    if depth >= _MAX_DEPTH:
        return "…"
    if not isinstance(value, dict):
        return [safe_value(item, depth + 1) for item in value[:_MAX_ITEMS]]
    return {
        _name(key): _hidden(item) if _is_secret(key, item) else safe_value(item, depth + 1)
        for key, item in list(value.items())[:_MAX_ITEMS]
    }


def _is_secret(key: str, item: Any) -> bool:
    return item is not None and not isinstance(item, bool) and names_a_secret(key)


def _hidden(item: Any) -> str:
    if isinstance(item, str):
        remember(item)
    return MARK


_names: dict[str, str] = {}


def _name(text: str) -> str:
    """Folders, tools and keys repeat on nearly every event, so their excerpts are remembered."""
    if (known := _names.get(text)) is None:
        if len(text) > TEXT_CHARS:
            return excerpt(text, TEXT_CHARS)
        known = redact(printable(text), guess=False)  # Ids look as random as keys.
        if len(_names) < 20_000:
            _names[text] = known
    return known

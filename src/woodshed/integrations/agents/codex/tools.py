"""What Codex's tools do, and how it words their results. It has no error flag."""

import json
import re
from typing import Any

from woodshed.core import shell
from woodshed.core.events import Action, Status
from woodshed.integrations.agents.codex.records import Payload, dig

_SHELLS = {"shell", "shell_command", "exec_command", "container.exec", "local_shell_call"}
_ACTIONS = {
    "apply_patch": Action.EDIT,
    "read_file": Action.READ,
    "view_image": Action.READ,
    "list_dir": Action.SEARCH,
    "grep_files": Action.SEARCH,
}
_PATCHED = re.compile(r"\*\*\* (?:Add|Update|Delete) File: ([^\n]+)")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})\b", re.MULTILINE)
_RUNNING = re.compile(r"^(?:Process running with session|Script running with cell) ID (\S+)", re.M)
_HEADER = re.compile(
    r"(?:(?:Command|Chunk|Wall|Exit|Process|Original|Total|Script) ?.*\n)+Output:\n?"
)
_REJECTED = re.compile(r"[\w ]{0,40}rejected by user|[^\n]{0,200}Rejected\(.{0,3}rejected by user")
_FAILED = re.compile(
    r"apply_patch verification failed|(?:write_stdin|exec_command) failed|failed in sandbox"
    r"|Script (?:failed|error)|execution error|failed to parse function arguments|unsupported call"
)
_JS_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_JS_COMMAND = re.compile(rf"""[{{,]\s*["']?(?:cmd|command)["']?\s*:\s*{_JS_STRING}""", re.DOTALL)
_JS_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def call_fields(payload: Payload) -> dict[str, Any]:
    """The fields of a `ToolCall` that come from its input."""
    name = payload.name or payload.type
    given = json_object(payload.arguments or payload.action) or {}
    text = payload.input if isinstance(payload.input, str) else str(given.pop("input", ""))
    action, command = _ACTIONS.get(name, Action.OTHER), None
    if name in _SHELLS:
        action, command = (
            Action.SHELL,
            script_of(given.pop("cmd", None) or given.pop("command", "")),
        )
    elif name == "exec" and (found := _JS_COMMAND.findall(text)):
        action, command = Action.SHELL, "\n".join(map(_js_value, found))
    elif name == "exec" and "tools.apply_patch" in text:
        action, text = Action.EDIT, text.replace("\\n", "\n")
    if text and not command:
        given["input"] = text
    return {
        "tool": f"{payload.namespace}.{name}" if payload.namespace else name,
        "action": action,
        "command": command,
        "paths": tuple(_PATCHED.findall(text)) if action is Action.EDIT else (),
        "arguments": given,
    }


def script_of(command: Any) -> str:
    return shell.join(list(map(str, command))) if isinstance(command, list) else str(command)


def result_fields(text: str) -> tuple[dict[str, Any], str | None]:
    """The fields of a `ToolCall` that come from its result, and any running process's id."""
    exit_code = running = None
    wrapped = json_object(text) if text.startswith("{") and '"metadata"' in text else None
    if wrapped and isinstance(code := dig(wrapped, "metadata", "exit_code"), int):
        exit_code, output = code, str(wrapped.get("output", ""))
    elif header := _HEADER.match(text if "Output:" in text else text.rstrip("\n") + "\nOutput:"):
        output = text[header.end() :]
        exit_code = int(found[1]) if (found := _EXIT_CODE.search(header[0])) else None
        running = found[1] if (found := _RUNNING.search(header[0])) else None
    else:
        output = text
    if text.startswith("aborted") or output.startswith("aborted by user"):
        status = Status.INTERRUPTED
    elif _REJECTED.match(text):
        status = Status.REJECTED
    elif exit_code == 124 and "timed out" in output[:200]:
        status = Status.TIMEOUT
    else:
        status = Status.FAILURE if exit_code or _FAILED.match(text) else Status.SUCCESS
    fields = {"status": status, "output": output, "exit_code": exit_code, "running": bool(running)}
    return fields, running


def printed_results(blocks: list[str]) -> list[tuple[int, str]]:
    """Exit status and output of each command whose whole result a script printed as JSON."""
    results = [json_object(block) for block in blocks if block.startswith("{")]
    return [
        (result["exit_code"], str(result.get("output", "")))
        for result in results
        if result and isinstance(result.get("exit_code"), int)
    ]


def json_object(value: Any) -> dict[str, Any] | None:
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return None
    return dict(value) if isinstance(value, dict) else None


def _js_value(literal: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) == 5 else _JS_ESCAPES.get(code, code)

    return re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|.)", unescape, literal[1:-1])

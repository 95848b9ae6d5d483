"""What Claude Code's tools do, and how it words their results."""

import re
from typing import Any

from woodshed.core.events import Action, Status

_ACTIONS = {
    "Bash": Action.SHELL,
    "PowerShell": Action.SHELL,
    "Read": Action.READ,
    "NotebookRead": Action.READ,
    "Grep": Action.SEARCH,
    "Glob": Action.SEARCH,
    "LS": Action.SEARCH,
    "Edit": Action.EDIT,
    "MultiEdit": Action.EDIT,
    "Write": Action.EDIT,
    "NotebookEdit": Action.EDIT,
}
_PATH_ARGUMENTS = ("file_path", "notebook_path", "path")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b\n?")
_WRAPPER = re.compile(r"</?tool_use_error>")
_BACKGROUND = re.compile(
    r"Command (?:running in background|[^\n]{0,120}(?:moved to the background|backgrounded))"
)
_TIMEOUT = re.compile(r"^Command timed out after", re.MULTILINE)
# In full, since a tool's own error may begin with "The user doesn't want to" too.
_REJECTED = (
    "The user doesn't want to proceed with this tool use",
    "The user doesn't want to take this action right now",
)

INTERRUPTED = "[Request interrupted by user"


def call_fields(tool: str, given: Any) -> dict[str, Any]:
    """The fields of a `ToolCall` that come from its input."""
    arguments = dict(given) if isinstance(given, dict) else {}
    action = _ACTIONS.get(tool, Action.OTHER)
    is_command = action is Action.SHELL and isinstance(arguments.get("command"), str)
    named = [name for name in _PATH_ARGUMENTS if isinstance(arguments.get(name), str)]
    return {
        "tool": tool,
        "action": action,
        "command": arguments.pop("command") if is_command else None,
        "paths": tuple(arguments[name] for name in named),
        "arguments": arguments,
    }


def result_fields(action: Action, text: str, is_error: bool) -> dict[str, Any]:
    """The fields of a `ToolCall` that come from its result."""
    if not is_error:
        running = action is Action.SHELL and bool(_BACKGROUND.match(text))
        exit_code = 0 if action is Action.SHELL and not running else None
        return {
            "status": Status.SUCCESS,
            "output": text,
            "exit_code": exit_code,
            "running": running,
        }
    if text.startswith(_REJECTED):
        return {"status": Status.REJECTED, "output": None}
    if text.startswith(INTERRUPTED):
        return {"status": Status.INTERRUPTED, "output": None}
    header = _EXIT_CODE.match(text)
    output = _WRAPPER.sub("", text[header.end() if header else 0 :])
    return {
        "status": Status.TIMEOUT if _TIMEOUT.search(output, 0, 300) else Status.FAILURE,
        "output": output,
        "exit_code": int(header[1]) if header else None,
        "collateral": output.startswith(("Sibling tool call errored", "Cancelled: parallel")),
    }


def reason_for_rejection(text: str) -> str | None:
    """What the user typed when they turned a call down."""
    reason = text.partition("the user said:")[2].partition("\n\nNote: The user's next")[0].strip()
    return reason if reason and not reason.startswith("The user wants to clarify") else None

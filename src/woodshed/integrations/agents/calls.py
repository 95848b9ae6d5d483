"""What a tool call did and how it ended, for the many agents whose tools are much alike."""

import re
from typing import Any

from woodshed.core.events import Action, Status, Usage
from woodshed.integrations.nodes import Node

_TOOLS = {
    Action.SHELL: "bash bash_command exec_command execute_bash run_command run_command_in_terminal"
    " run_in_terminal run_shell_command run_terminal_cmd shell shell_command terminal",
    Action.READ: "get_file read read_file read_many_files",
    Action.SEARCH: "codesearch file_search finder glob grep grep_search list list_dir"
    " list_directory ls search_file_content",
    Action.EDIT: "apply_patch create_file edit edit_file file_editor multiedit patch replace"
    " replace_string_in_file str_replace_based_edit_tool str_replace_editor write write_file",
}
_ACTIONS = {tool: action for action, tools in _TOOLS.items() for tool in tools.split()}
_COMMAND_ARGUMENTS = ("command", "cmd", "keystrokes")
_PATH_ARGUMENTS = ("file_path", "filePath", "absolute_path", "path", "filename")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: ([^\r\n]+)", re.MULTILINE)
_STATED_EXIT = re.compile(
    r"^(?:\[exit_code\]|Exit [Cc]ode:?|Process exited with code) (-?\d{1,10})\r?$", re.MULTILINE
)
_CRASH = re.compile(r"^Traceback \(most recent call last\):|: command not found\r?$", re.MULTILINE)


def call_fields(tool: str, given: Node, action: Action | None = None) -> dict[str, Any]:
    """The fields of a `ToolCall` that come from its input. Common tools need no `action`."""
    given = given.decoded
    arguments = dict(given.fields) or ({"input": given.text} if given.text else {})
    action, command = action or _ACTIONS.get(tool.lower(), Action.OTHER), None
    if action is Action.SHELL:
        name = next((name for name in _COMMAND_ARGUMENTS if given[name].text), "input")
        command = Node(arguments.pop(name, None)).text.strip() or None
    elif action is Action.EDIT and given["command"].text == "view":
        action = Action.READ
    patch = given.text or given.any_of("patchText", "patch").text if action is Action.EDIT else ""
    paths = [*filter(None, (given[name].text for name in _PATH_ARGUMENTS))]
    return {
        "tool": tool or "unknown",
        "action": action,
        "command": command,
        "paths": (*paths, *_PATCHED.findall(patch)),
        "arguments": arguments,
    }


def result(output: str, exit_code: int | None = None, failed: bool = False) -> dict[str, Any]:
    """The fields of a `ToolCall` that come from its result."""
    status = Status.FAILURE if failed or exit_code else Status.SUCCESS
    return {"status": status, "output": output, "exit_code": exit_code}


def result_in_text(action: Action, output: str, failed: bool = False) -> dict[str, Any]:
    """For formats that keep no exit status: a command failed if its output leaves no doubt."""
    if action is not Action.SHELL:
        return result(output, failed=failed)
    if stated := _STATED_EXIT.findall(output):
        return result(output, int(stated[-1]), failed)
    return result(output, failed=failed or bool(_CRASH.search(output)))


def usage_of_prompt(
    prompt: int | None, output: int | None, read: int | None, written: int | None = None
) -> Usage:
    """From a count of prompt tokens that includes the cache, unless it is too small to."""
    for cached in (read, written):
        if prompt is not None and cached and cached <= prompt:
            prompt -= cached
    return Usage(
        input_tokens=prompt,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )

"""Lets the built-in agent call Woodshed's tools, as `tool NAME JSON` in place of a command.

So its replies keep the one small form that the smallest models can write.
"""

import json
import re
import time

from woodshed.core import shell
from woodshed.core.agents import Assignment
from woodshed.core.components import ComponentKind
from woodshed.core.components.capsule import Capsule
from woodshed.core.events import Action, Status, ToolCall
from woodshed.core.records import now
from woodshed.core.text import code, one_line
from woodshed.core.toolsets import ToolReply, ToolSpec

_CALL = re.compile(r"\s*tool\s+([\w-]+)\s*'?(\{.*)?", re.DOTALL)
_HOW = 'In place of a shell command you can call a tool, as in: tool recall {"query": "tests"}'


def introduction(assignment: Assignment, model: str) -> str:
    """The small local models are derailed by any text that they do not need."""
    components = assignment.profile.components
    needed = any(each.kind in (ComponentKind.TOOL, ComponentKind.CAPSULE) for each in components)
    if assignment.toolset is None or (model.startswith("local") and not needed):
        return ""
    earned = (each for each in components if isinstance(each, Capsule) and each.is_open(now()))
    clauses = [f"- {clause}" for each in earned for clause in each.clauses]
    return "\n".join([_HOW, *map(_signature, assignment.toolset.specs()), *clauses])


def intercept(assignment: Assignment, command: str) -> ToolCall | None:
    """The call of a tool, or the refusal of a locked command. None leaves it to the shell."""
    if advice := _lock_on(assignment, command):
        return ToolCall(
            id="",
            run=assignment.run,
            at=now(),
            tool="shell",
            action=Action.SHELL,
            command=command,
            output=advice,
            exit_code=126,
            status=Status.REJECTED,
        )
    match = _CALL.fullmatch(command)
    if match is None or assignment.toolset is None:
        return None
    name, began, arguments = match[1], time.monotonic(), {}
    try:
        arguments = json.loads(re.sub(r"'\s*$", "", match[2] or "{}"))
    except (ValueError, RecursionError) as error:
        reply = ToolReply(text=f"The arguments are no JSON object: {error}.", failed=True)
    else:
        reply = assignment.toolset.call(name, arguments)
    return ToolCall(
        id="",
        run=assignment.run,
        at=now(),
        tool=name,
        arguments=arguments,
        output=reply.text,
        exit_code=int(reply.failed),
        seconds=time.monotonic() - began,
        status=Status.FAILURE if reply.failed else Status.SUCCESS,
    )


def _lock_on(assignment: Assignment, command: str) -> str | None:
    for capsule in assignment.profile.components:
        if isinstance(capsule, Capsule) and not capsule.is_open(now()):
            for each in shell.parse(command):
                if capsule.covers((each.program, *each.values[1:])) or capsule.covers(each.values):
                    return f"{code(each.text)} is locked, in the capsule {capsule.name}."
    return None


def _signature(spec: ToolSpec) -> str:
    required = spec.schema.get("required", ())
    fields = (
        f"{name}{'' if name in required else '?'}: "
        + ("|".join(map(str, field["enum"])) if "enum" in field else str(field.get("type", "any")))
        for name, field in spec.schema.get("properties", {}).items()
    )
    return f"- {spec.name} {{{', '.join(fields)}}}: {one_line(spec.description, 300)}"

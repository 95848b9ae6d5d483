"""Commands that no transcript tells of: those run under `exec`, and those in a shell's history."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import asdict

from woodshed.core.callers import caller_of
from woodshed.core.events import Action, Actor, Event, Note, ToolCall
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.redaction import redact
from woodshed.core.runs import Run, run_id
from woodshed.integrations.live.processes import Finished
from woodshed.integrations.live.shell_history import Typed

_KEEP_TRANSCRIPTS = ("claude-code", "codex", "gemini", "opencode")


def executed(argv: Sequence[str], finished: Finished, machine: Machine) -> tuple[Run, Event]:
    """In the calling agent's run. Without a thread, a folder's commands of one day are a run."""
    caller, folder, command = caller_of(machine.environment), str(machine.cwd), shlex.join(argv)
    source = caller.agent if caller.agent and caller.thread_id else "exec"
    place = fingerprint(machine.host, machine.user, folder, caller.agent)
    native_id = caller.thread_id or f"{finished.at:%Y-%m-%d}-{place}"
    run = Run(
        id=run_id(source, native_id),
        source=source,
        native_id=native_id,
        folder=folder,
        url=caller.thread_url,
        context={"agent": caller.agent} if caller.agent and not caller.thread_id else {},
    )
    common: dict[str, Any] = {
        "id": fingerprint(run.id, finished, command, length=16),
        "run": run.id,
        "at": finished.at,
        "actor": Actor.AGENT if caller.agent else Actor.USER,
        "status": finished.status,
        "seconds": finished.seconds,
        "resources": finished.resources,
        "folder": folder,
    }
    thread = {name: value for name, value in asdict(caller).items() if value}
    if caller.agent in _KEEP_TRANSCRIPTS:  # Its transcript has the call, which counts once.
        data = thread | {"exit_code": finished.exit_code}
        return run, Note(topic="exec", text=command, data=data, **common)
    return run, ToolCall(
        tool="exec",
        action=Action.SHELL,
        command=command,
        arguments=thread,
        exit_code=finished.exit_code,
        output=finished.error,
        **common,
    )


def typed(history: Iterable[Typed], path: str, machine: Machine) -> tuple[Run, list[Event]]:
    """A shell drops old lines, so a command is known by its time and its text, not its line."""
    native_id = fingerprint(machine.host, path)
    run = Run(id=run_id("shell", native_id), source="shell", native_id=native_id, transcript=path)
    seen: Counter[Typed] = Counter()
    events: list[Event] = []
    for each in history:
        seen[each] += 1
        call = ToolCall(
            id=fingerprint(run.id, each.at, redact(each.command), seen[each], length=16),
            run=run.id,
            at=each.at,
            actor=Actor.USER,
            tool="shell",
            action=Action.SHELL,
            command=each.command,
        )
        events.append(call)
    return run, events

"""`woodshed-hook [JOB [CLIENT]]`: what clients call, with one JSON payload on standard input.

It stands between an agent and every shell call. So it imports only what the payload at hand
needs, and on any fault of ours it says nothing and lets the call through.
"""

import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Payload = dict[str, Any]

_BLOCK = 2
_BEFORE_TOOL = ("PreToolUse", "BeforeTool")
_AFTER_TOOL = ("PostToolUse", "PostToolUseFailure", "AfterTool")
_PROMPT = ("UserPromptSubmit", "BeforeAgent")
_STOP = ("Stop", "AfterAgent")
_CHANGERS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch", "write_file", "replace")
_SHELLS = ("Bash", "PowerShell", "run_shell_command")
_MAX_FILE_BYTES = 64 * 1024


def main() -> None:
    os._exit(_respond())  # Tidying up the interpreter would take a tenth of our time.


def _respond() -> int:
    job, client = [*sys.argv[1:], "", ""][:2]
    try:
        if job.startswith("-") or sys.stdin.isatty():
            print("Agent clients call this. `woodshed init` registers it.", flush=True)
            return 0
        payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"), strict=False)
        event = payload["hook_event_name"]
        if job in ("", "guard", "check") and event in _BEFORE_TOOL:
            status = 0 if job == "check" else _guard(payload, client)
            return status if status or job == "guard" else _remind(payload, client)
        if job in ("", "examples") and event in _PROMPT:
            _add_examples(payload, client)
        if job in ("", "hint") and event in _AFTER_TOOL and payload.get("tool_name") in _SHELLS:
            _give_hints(payload, client)
        if job in ("", "check") and event in _AFTER_TOOL:
            _note_work(payload, client)
        if job in ("", "check") and event in _STOP and _remind(payload, client):
            return _BLOCK
        if job in ("", "capture") and not (event in _AFTER_TOOL and _has_transcript(payload)):
            from woodshed.integrations.live.capture import capture

            capture(payload, client)
    except BaseException:
        if os.environ.get("WOODSHED_HOOK_DEBUG"):
            import traceback

            traceback.print_exc()
    return 0


def _guard(payload: "Payload", client: str) -> int:
    from woodshed.core import guards

    given = payload["tool_input"]
    if payload["tool_name"] not in _SHELLS:
        return 0
    cwd = os.path.join(payload.get("cwd") or os.getcwd(), given.get("dir_path") or "")
    script = given["command"]
    if payload["tool_name"] == "PowerShell":
        script = script.replace("\\", "/")  # There it parts folders, and escapes nothing.
    for root, guard in _installed("guards", cwd):
        try:
            locked_from = guard.get("locked_from")  # A capsule's lock yields to no insisting.
            insists = guards.INSIST in script
            yields = insists if locked_from is None else time.time() < locked_from
            if yields or not _is_for(guard, client):
                continue
            met = guards.folders_met(script, guard["words"], guard["unless"])
            if any(root is None or _holds(guard, root, cwd, moves) for moves in met):
                advice = guard.get("advice") or guards.advice(
                    guard["avoid"], guard["use"], guard["error"]
                )
                return _block(advice)
        except (KeyError, TypeError, AttributeError):
            continue  # One spoilt file does not disarm the others.
    return 0


def _block(reason: str) -> int:
    sys.stderr.buffer.write(reason.encode(errors="replace") + b"\n")
    sys.stderr.flush()
    return _BLOCK


def _holds(guard: "Payload", root: str, cwd: str, moves: list[str]) -> bool:
    from woodshed.integrations.live.packages import folder_after, holds_in

    return holds_in(folder_after(cwd, moves), root, guard.get("folders"))


def _add_examples(payload: "Payload", client: str) -> None:
    from woodshed.core.examples import most_alike

    pairs = [
        (each["request"], each["solution"])
        for _, each in _installed("examples", payload.get("cwd") or os.getcwd())
        if isinstance(each.get("request"), str) and isinstance(each.get("solution"), str)
        if _is_for(each, client)
    ]
    if similar := most_alike(payload["prompt"], pairs):
        shown = [f"Request: {request}\nSolution: {solution}" for request, solution in similar]
        _tell(payload, "\n\n".join(["Similar requests that were solved here before:", *shown]))


def _give_hints(payload: "Payload", client: str) -> None:
    if hints := _for_call("hints", payload, client):
        from woodshed.integrations.live.reminding import hint

        if cure := hint(payload, hints):
            _tell(payload, cure)


def _note_work(payload: "Payload", client: str) -> None:
    tool = payload.get("tool_name")
    if tool in (*_SHELLS, *_CHANGERS) and (checks := _for_call("checks", payload, client)):
        from woodshed.integrations.live.reminding import note_work

        note_work(payload, checks, in_shell=tool in _SHELLS)


def _remind(payload: "Payload", client: str) -> int:
    at_finish = payload["hook_event_name"] in _STOP
    if not (at_finish or payload.get("tool_name") in _SHELLS):
        return 0
    if not (checks := _for_call("checks", payload, client)):
        return 0
    from woodshed.integrations.live.reminding import reminder

    due = reminder(payload, checks, None if at_finish else payload["tool_input"]["command"])
    return _block(due) if due else 0


def _for_call(kind: str, payload: "Payload", client: str) -> "list[tuple[str | None, Payload]]":
    found = _installed(kind, payload.get("cwd") or os.getcwd())
    return [(root, each) for root, each in found if _is_for(each, client)]


def _tell(payload: "Payload", context: str) -> None:
    output = {"hookEventName": payload["hook_event_name"], "additionalContext": context}
    print(json.dumps({"hookSpecificOutput": output}), flush=True)


def _is_for(component: "Payload", client: str) -> bool:
    return not client or not component.get("agents") or client in component["agents"]


def _installed(kind: str, cwd: str) -> "Iterator[tuple[str | None, Payload]]":
    """This repository's components, each with its root, then the user's own, with None."""
    folder, home = os.path.realpath(cwd), os.path.realpath(os.path.expanduser("~"))
    while folder != home:
        yield from ((folder, each) for each in _read(folder, kind))
        above = os.path.dirname(folder)
        if above == folder or os.path.exists(os.path.join(folder, ".git")):
            break
        folder = above
    yield from ((None, each) for each in _read(home, kind))


def _read(root: str, kind: str) -> "Iterator[Payload]":
    try:
        entries = sorted(os.scandir(os.path.join(root, ".woodshed", kind)), key=lambda e: e.name)
    except OSError:
        return
    for entry in entries:
        try:
            if entry.name.endswith(".json") and entry.is_file():
                with open(entry, "rb", buffering=0) as file:
                    data = json.loads(file.read(_MAX_FILE_BYTES))
                if isinstance(data, dict):
                    yield data
        except (OSError, ValueError):
            continue


def _has_transcript(payload: "Payload") -> bool:
    """It tells more of a call than the hook does, so the call is left to it."""
    path = payload.get("transcript_path")
    return bool(path and os.path.isfile(path) and os.path.getsize(path))


if __name__ == "__main__":
    main()

"""Turns a hook's payload into an event, and appends it to the day's spool file.

The hook never opens the store: it must not wait for a writer. `observe` reads the spool.
"""

import json
import os
import re
from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec

from woodshed.core.events import (
    Action,
    Actor,
    Event,
    Message,
    PermissionPrompt,
    Status,
    ToolCall,
    event_id,
)
from woodshed.core.excerpts import safe_event, safe_run
from woodshed.core.machine import Machine
from woodshed.core.records import Record, fingerprint, now
from woodshed.core.runs import Run, run_id
from woodshed.integrations.agents.claude_code import tools
from woodshed.integrations.live.appending import append_line
from woodshed.integrations.machine import data_folder, this_machine

_GEMINI_EVENTS = ("BeforeAgent", "AfterTool")
_GEMINI_EXIT = re.compile(r"^Exit Code: (\d+)$", re.MULTILINE)


class Captured(Record, frozen=True, kw_only=True):
    """One line of the spool."""

    woodshed_hook: int = 1
    run: Run
    event: Event


def spool_folder(machine: Machine) -> Path:
    return data_folder(machine) / "live"


def capture(payload: dict[str, Any], client: str) -> None:
    client = client or _client_of(payload)
    run = _run(payload, client)
    if event := _event(payload, run):
        line = msgspec.json.encode(Captured(run=safe_run(run), event=safe_event(event)))
        append_line(spool_folder(this_machine()) / f"{now():%Y-%m-%d}.jsonl", line)


def _client_of(payload: dict[str, Any]) -> str:
    if payload["hook_event_name"] in _GEMINI_EVENTS or "timestamp" in payload:
        return "gemini"
    return "codex" if "turn_id" in payload else "claude-code"


def _run(payload: dict[str, Any], client: str) -> Run:
    session, subagent = payload["session_id"], payload.get("agent_id")
    native_id = f"{session}/{subagent}" if subagent else session
    return Run(
        id=run_id(client, native_id),
        source=client,
        native_id=native_id,
        parent=run_id(client, session) if subagent else None,
        folder=payload.get("cwd"),
        transcript=payload.get("transcript_path") or None,
    )


def _event(payload: dict[str, Any], run: Run) -> Event | None:
    at = now()
    common: dict[str, Any] = {"run": run.id, "at": at, "folder": run.folder}
    fresh = fingerprint(run.id, at, os.getpid(), length=16)
    match payload["hook_event_name"]:
        case "UserPromptSubmit" | "BeforeAgent":
            return Message(id=fresh, actor=Actor.USER, text=payload["prompt"], **common)
        case "PermissionRequest":
            command = _command(payload["tool_input"])
            return PermissionPrompt(id=fresh, tool=payload["tool_name"], command=command, **common)
        case "Notification" if payload.get("notification_type") == "ToolPermission":
            details = payload.get("details") or {}
            command = _command(details)
            tool = "run_shell_command" if command else str(details.get("type"))
            return PermissionPrompt(id=fresh, tool=tool, command=command, **common)
        case "PostToolUse" | "PostToolUseFailure" | "AfterTool":
            native_id = payload.get("tool_use_id")
            fields = tools.call_fields(payload["tool_name"], payload.get("tool_input"))
            if fields["tool"] == "run_shell_command":
                fields |= {"action": Action.SHELL, "command": fields["arguments"].pop("command")}
            if took := payload.get("duration_ms"):
                common |= {"seconds": took / 1000, "at": at - timedelta(milliseconds=took)}
            key = event_id("call", native_id, run.id) if native_id else fresh
            return ToolCall(id=key, **common, **fields, **_result(payload, run, fields["action"]))
    return None


def _command(given: dict[str, Any]) -> str | None:
    command = given.get("command")
    return command if isinstance(command, str) else None


def _result(payload: dict[str, Any], run: Run, action: Action) -> dict[str, Any]:
    response = payload.get("tool_response")
    if payload.get("is_interrupt"):
        return {"status": Status.INTERRUPTED}
    if "error" in payload:
        return tools.result_fields(action, str(payload["error"]), is_error=True)
    if run.source == "codex":
        return {"output": response if isinstance(response, str) else None}  # It tells no status.
    if not isinstance(response, dict):
        return tools.result_fields(action, json.dumps(response), is_error=False)
    if run.source == "gemini":
        exits = _GEMINI_EXIT.findall(str(response.get("llmContent")))
        exit_code = int(exits[-1]) if exits and action is Action.SHELL else None
        status = Status.FAILURE if exit_code or response.get("error") else Status.SUCCESS
        shown = response.get("returnDisplay")
        kept = isinstance(shown, str) and (action is Action.SHELL or status is Status.FAILURE)
        return {"status": status, "exit_code": exit_code, "output": shown if kept else None}
    output = "\n".join(filter(None, (response.get("stdout"), response.get("stderr"))))
    return tools.result_fields(action, output, is_error=False)

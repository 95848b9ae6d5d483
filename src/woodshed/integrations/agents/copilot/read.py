"""Reads the event logs of GitHub Copilot CLI."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from woodshed.core.events import Action, Actor, Note, Status, ToolCall, Usage
from woodshed.core.excerpts import safe_call
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, RecordState, new_run
from woodshed.integrations.agents.jsonl import leading_records
from woodshed.integrations.nodes import Node

NAME = "copilot"

_ACTIONS = {
    "powershell": Action.SHELL,
    "view": Action.READ,
    "rg": Action.SEARCH,
    "create": Action.EDIT,
    "str_replace": Action.EDIT,
}
_EXITED = re.compile(r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>\s*\Z")
_RUNNING = re.compile(r"<command (?:with|started in)[^\n>]*?(?:shellId|id): ([\w-]+)")
_POLLS = ("read_bash", "write_bash", "read_powershell", "write_powershell")
_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_MAX_PROCESSES = 50


class CopilotSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        return [machine.folder("COPILOT_HOME", ".copilot") / "session-state"]

    def recognises(self, path: Path, head: bytes) -> bool:
        return any(
            record.get("type") == "session.start" and Node(record)["data"]["sessionId"].text
            for record in leading_records(head, limit=3)
        )

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _State(RecordState, kw_only=True):
    itemised: bool = False
    """Each request's tokens are logged. Older versions give only totals, at the end."""
    processes: dict[str, ToolCall] = msgspec.field(default_factory=dict)
    """Commands that outlived their call, by the id that later calls poll."""


class _Reader(RecordReader):
    state_type = _State
    state: _State
    actions = _ACTIONS

    def record(self, record: Node) -> None:
        kind, data, when = record["type"].text, record["data"], record["timestamp"]
        key = self.timed_key(record["id"], when)
        if kind == "session.start" and data["sessionId"].text:
            self._start(data)
        elif not self.run:
            return
        elif kind == "user.message":
            delegated = record["agentId"] or data["parentToolCallId"]
            if delegated or data["source"].text not in ("", "user"):
                self.say(key, when, Actor.SYSTEM, data["content"].text)
            else:
                self.prompt(key, when, data["content"].text)
        elif kind == "assistant.message":
            self.say(key, when, Actor.AGENT, data["content"].text)
        elif kind == "tool.execution_start":
            call = self.call(key, when, data["toolName"].text, data["arguments"])
            self.wait(data["toolCallId"].text, call)
        elif kind == "tool.execution_complete":
            self._complete(data["toolCallId"].text, when, data)
        elif kind == "abort":
            self.interrupt(key, when)
        elif kind == "session.compaction_complete":
            self.events.append(Note(topic="compaction", **self.common("note", key, when)))
        elif kind == "session.usage_record":
            self.state.itemised = True
            self.respond(key, when, _usage(data["usage"]), data["usage"]["model"].text, [])
        elif kind == "session.shutdown" and not self.state.itemised:
            # A resumed session ends more than once. The store keeps the largest total.
            for model in data["modelMetrics"].fields:
                usage = _usage(data["modelMetrics"][model]["usage"])
                self.respond(fingerprint(self.run, model, length=16), when, usage, model, [])

    def _start(self, data: Node) -> None:
        where = data["context"]
        context = {"client_version": data["copilotVersion"].text, "branch": where["branch"].text}
        host, repository = where["repositoryHost"].text or "github.com", where["repository"].text
        hint = repository and f"https://{host}/{repository}"
        session = data["sessionId"].text
        self.begin(new_run(NAME, session, context, folder=where["cwd"].text, remote_hint=hint))

    def _complete(self, call_id: str, when: Node, data: Node) -> None:
        if not (call := self.state.waiting.get(call_id)):
            return
        processes = self.state.processes
        polled = str(call.arguments.get("shellId")) if call.tool in _POLLS else ""
        if origin := processes.get(polled):
            call = replace(call, action=origin.action, command=origin.command)
        fields = _result(call.action, data)
        if call.action is Action.SHELL and fields["status"] is Status.SUCCESS:
            running = _RUNNING.search(fields["output"][-400:])
            fields["running"] = fields["exit_code"] is None and bool(running or origin)
            if running and fields["running"]:
                kept = list(processes.items())[-_MAX_PROCESSES:]
                self.state.processes = dict(kept) | {running[1]: safe_call(call)}
        self.state.waiting[call_id] = call
        self.finish(call_id, when, fields)


def _result(action: Action, data: Node) -> dict[str, Any]:
    if not data["success"]:
        error = data["error"]
        fields = calls.result(error["message"].text or error.text, failed=True)
        return fields | {"status": Status.REJECTED} if error["code"].text == "rejected" else fields
    # A command that failed is a success too.
    text, exit_code = data["result"]["content"].text, data["shellExecution"]["exitCode"].integer
    if action is Action.SHELL and (exited := _EXITED.search(text, max(len(text) - 200, 0))):
        text, exit_code = text[: exited.start()], int(exited[1])
    return calls.result(text, exit_code)


def _usage(used: Node) -> Usage:
    return calls.usage_of_prompt(*(used[name].count for name in _COUNTS))

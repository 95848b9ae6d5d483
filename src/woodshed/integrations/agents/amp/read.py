"""Reads an Amp thread, as `amp threads export` prints it or as `--stream-json` streams it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from woodshed.core.events import Actor, Status, Usage
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, new_run
from woodshed.integrations.agents.outline import outline
from woodshed.integrations.nodes import Node

NAME = "amp"

_FILE_URI = re.compile(r"^file://(?:/(?=[A-Za-z]:))?")
_STOPPED = {"cancelled": Status.INTERRUPTED, "rejected-by-user": Status.REJECTED}


def thread_url(thread: str) -> str:
    return f"https://ampcode.com/threads/{quote(thread, safe='')}"


class AmpSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        return [machine.folder("XDG_DATA_HOME", ".local/share") / "amp/threads"]

    def recognises(self, path: Path, head: bytes) -> bool:
        if b'"T-' not in head[:4096] and b'"created"' not in head[:4096]:
            return False
        keys = outline(head)
        exported = keys.get(b"id", b"").startswith(b'"T-') and b"messages" in keys
        streamed = keys.get(b"session_id", b"").startswith(b'"T-') and b"type" in keys
        return exported or streamed

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _Reader(RecordReader):
    def record(self, record: Node) -> None:
        if record["messages"] and record["id"].text:
            self._export(record)
        elif thread := record["session_id"].text:
            run = new_run(NAME, thread, {}, folder=record["cwd"].text, url=thread_url(thread))
            known = self.runs.get(run.id)
            self.begin(known if known and not run.folder else run)
            typed = not record["parent_tool_use_id"]
            self._message(record["type"].text, record["message"], typed)

    def _export(self, thread: Node) -> None:
        initial = thread["env"]["initial"]
        tree = initial["trees"].first
        context = {
            "client_version": initial["platform"]["clientVersion"].text,
            "branch": tree["repository"]["ref"].text.removeprefix("refs/heads/"),
        }
        run = new_run(
            NAME,
            thread["id"].text,
            context,
            folder=_FILE_URI.sub("", unquote(tree["uri"].text)),
            remote=tree["repository"]["url"].text,
            url=thread_url(thread["id"].text),
        )
        self.begin(run)
        self.state.seen.clear()
        for message in thread["messages"]:
            self._message(message["role"].text, message, typed=True)

    def _message(self, role: str, message: Node, typed: bool) -> None:
        usage, text = message["usage"], message["content"].content
        when = message["meta"]["sentAt"] or message["sentAt"] or usage["timestamp"]
        made = []
        for block in message["content"]:
            if block["type"].text == "tool_use" and (call_id := block["id"].text):
                made.append(self.call(call_id, when, block["name"].text, block["input"]))
                self.state.waiting[call_id] = made[-1]
            elif block["type"].text == "tool_result":
                self.finish(block.any_of("toolUseID", "tool_use_id").text, None, _result(block))
        if role == "user" and text.strip():
            self.prompt(self._key(role, text), when, text, typed)
        elif role == "assistant":
            key = made[0].id if made else self._key(role, text)
            self.say(key, when, Actor.AGENT, text)
            if usage:
                model = usage["model"].text or message["model"].text
                self.respond(key, when, _usage(usage), model, made)

    def _key(self, role: str, text: str) -> str:
        """The stream has no message ids. Keys by content let both forms of a thread count once."""
        said = fingerprint(self.run, role, text.strip())
        self.state.seen[said] = self.state.seen.get(said, 0) + 1
        return fingerprint(said, self.state.seen[said], length=16)


def _result(block: Node) -> dict[str, Any]:
    run = block["run"]
    status = run["status"].text if run else "error" if block["is_error"] else "done"
    if status in _STOPPED:
        return {"status": _STOPPED[status]}
    if status not in ("done", "error"):
        return {}
    value = run["result"] if run else Node(block["content"].content).decoded
    shown = run["error"]["message"] or run["error"] or value["output"]
    exit_code = value["exitCode"].integer
    output = shown.shown if shown or exit_code is not None else value.shown
    return calls.result(output, exit_code, failed=status == "error")


def _usage(usage: Node) -> Usage:
    written = usage.any_of("cacheCreationInputTokens", "cache_creation_input_tokens")
    return Usage(
        input_tokens=usage.any_of("inputTokens", "input_tokens").count,
        output_tokens=usage.any_of("outputTokens", "output_tokens").count,
        cache_read_tokens=usage.any_of("cacheReadInputTokens", "cache_read_input_tokens").count,
        cache_write_tokens=written.count,
    )

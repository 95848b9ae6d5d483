"""Reads OpenCode's sessions, from `opencode export` or from its database."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from woodshed.core.events import Actor, Status, ToolCall, Usage, is_unique
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.runs import run_id
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, new_run
from woodshed.integrations.agents.opencode import database
from woodshed.integrations.agents.opencode.version_2 import in_parts
from woodshed.integrations.agents.outline import outline
from woodshed.integrations.agents.transcript_files import head_of
from woodshed.integrations.nodes import Node
from woodshed.integrations.sqlite_files import MAGIC

NAME = "opencode"

_OWN_IDS = ("prt_", "msg_")
_REJECTED = re.compile(r"rejected permission|user dismissed", re.IGNORECASE)
_TIMEOUT = re.compile(r"terminated command after exceeding timeout|Timed out before completion")


class OpenCodeSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        return database.locations(machine)

    def recognises(self, path: Path, head: bytes) -> bool:
        if head.startswith(MAGIC):
            return database.has_sessions(path)
        keys = outline(head)
        return keys.get(b"info.id", b"").startswith(b'"ses') or b"messages.info.role" in keys

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        if head_of(path, len(MAGIC)) == MAGIC:
            return _Reader(path, None).database(cursor)
        return _Reader(path, cursor).batches()


class _Reader(RecordReader):
    def record(self, record: Node) -> None:
        if record["info"]["id"].text:
            self._session(record["info"], record["messages"])

    def database(self, cursor: bytes | None) -> Iterator[Batch]:
        """The cursor has the version of each session at which nothing in it was under way."""
        versions = msgspec.msgpack.decode(cursor, type=dict[str, str]) if cursor else {}
        for info, version, messages in database.sessions(self.path, versions, self.problems):
            if self._session(info, messages) and version:
                versions[info["id"].text] = version
            if self.is_full:
                yield self.rows_read(versions)
        yield self.rows_read(versions)

    def _session(self, info: Node, messages: Iterable[Node]) -> bool:
        """Whether every call in it has ended."""
        parent, start = info["parentID"].text, len(self.events)
        session = info["id"].text
        if not session.startswith("ses"):  # Scrubbed, and so the same as in other exports.
            session = f"{session}-{fingerprint(info['time']['created'].value, info['title'].value)}"
        run = new_run(
            NAME,
            session,
            {"client_version": info["version"].text},
            parent=parent and run_id(NAME, parent),
            folder=(info["location"] or info)["directory"].text,
        )
        self.begin(run)
        self._seen = Counter[tuple[str, str]]()
        for index, message in enumerate(map(in_parts, messages)):
            self._message(message["info"], message["parts"], str(index), bool(parent))
        return all(each.status for each in self.events[start:] if isinstance(each, ToolCall))

    def _message(self, info: Node, parts: Node, position: str, delegated: bool) -> None:
        key, when, made = info["id"].text or position, info["time"]["created"], []
        for index, part in enumerate(parts):
            own, kind = part["id"].text or f"{position}.{index}", part["type"].text
            if kind == "text" and (text := part["text"].text.strip()):
                own = self._distinct(kind, own)
                if part["synthetic"] or info["role"].text == "assistant":
                    self.say(own, when, Actor.SYSTEM if part["synthetic"] else Actor.AGENT, text)
                else:
                    self.prompt(own, when, text, typed=not delegated)
            elif kind == "tool":
                state = part["state"]
                own = self._distinct(kind, own)
                call = self.call(own, when, part["tool"].text, state["input"])
                made.append(replace(call, **_result(call.tool, state)))
        if info["tokens"]:
            own = self._distinct("response", key)
            self.respond(own, when, _usage(info["tokens"]), info["modelID"].text, made)
        self.events += made
        if info["error"]["name"].text == "MessageAbortedError":
            self.interrupt(self._distinct("note", key), when)

    def _distinct(self, kind: str, key: str) -> str:
        """In an export that was scrubbed, different things have one id. The first keeps it."""
        if key.startswith(_OWN_IDS) and is_unique(key):
            return key
        repeats = self._seen[kind, key]
        self._seen[kind, key] += 1
        return fingerprint(self.run, key, repeats, length=16) if repeats else key


def _result(tool: str, state: Node) -> dict[str, Any]:
    if state["status"].text not in ("completed", "error"):
        return {}
    start, end = state["time"]["start"].time, state["time"]["end"].time
    error = state["error"]["message"].text or state["error"].shown
    error = error or (state["input"]["error"].text if tool == "invalid" else "")
    # A command that failed, and a call that named no real tool, are both `completed`.
    failed = state["status"].text == "error" or tool == "invalid"
    exit_code = state["metadata"]["exit"].integer
    fields = calls.result(error or state["output"].text, exit_code, failed)
    if _REJECTED.search(error) or state["error"]["type"].text == "permission.rejected":
        fields["status"] = Status.REJECTED
    elif "execution aborted" in error.lower() or state["error"]["type"].text == "aborted":
        fields["status"] = Status.INTERRUPTED
    elif (
        tool in ("bash", "shell") and exit_code is None and _TIMEOUT.search(fields["output"][-600:])
    ):
        fields["status"] = Status.TIMEOUT
    fields["running"] = state["metadata"]["status"].text == "running"
    return fields | {"seconds": (end - start).total_seconds() if start and end else None}


def _usage(tokens: Node) -> Usage:
    given, output = tokens["input"].count or 0, tokens["output"].count or 0
    read, written = tokens["cache"]["read"].count or 0, tokens["cache"]["write"].count or 0
    # Whether the output already holds the reasoning depends on the provider and the version.
    if tokens["total"].count != given + output + read + written:
        output += tokens["reasoning"].count or 0
    return Usage(
        input_tokens=given,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )

"""Reads and writes Woodshed's own JSON Lines: a line that opens a run, and then its events."""

import difflib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args

import msgspec

from woodshed.core.events import Event, event_id
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run, run_id
from woodshed.core.sources import Batch
from woodshed.core.text import excerpt, one_line
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader
from woodshed.integrations.agents.outline import outline
from woodshed.integrations.nodes import Node

NAME = "woodshed"
VERSION = 1

_KINDS: dict[object, Any] = {kind.__struct_config__.tag: kind for kind in get_args(Event)}
_STORED_ID = re.compile(r"[0-9a-f]{8,32}")
_DERIVED = ("title", "model", "started_at", "ended_at", "outcome", "tally")


class NativeSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        return []

    def recognises(self, path: Path, head: bytes) -> bool:
        keys = outline(head)
        return b"woodshed" in keys and b"kind" in keys

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


def lines(run: Run, events: Iterable[Event]) -> Iterator[bytes]:
    """With the store's ids, so that reading them back doubles nothing."""
    header = {NAME: VERSION, "kind": "run"} | msgspec.to_builtins(run)
    yield msgspec.json.encode(header) + b"\n"
    for event in events:
        yield msgspec.json.encode(event) + b"\n"


class _Reader(RecordReader):
    def record(self, record: Node) -> None:
        kind = record["kind"].text
        try:
            if kind == "run":
                self._run(record)
            elif kind in _KINDS:
                self._event(record, _KINDS[kind])
            elif nearest := difflib.get_close_matches(kind, [*map(str, _KINDS), "run"], 1, 0.8):
                self._report(f"unknown kind; did you mean `{nearest[0]}`?")
        except msgspec.ValidationError as error:
            self._report(excerpt(str(error).replace("$.", ""), 200))

    def _run(self, record: Node) -> None:
        if (record[NAME].integer or VERSION) > VERSION:
            self._report("written for a newer Woodshed; what this one knows of it was read")
        given = {name: value for name, value in record.fields.items() if name not in _DERIVED}
        name = str(record["id"].value or "")
        if not name:
            raise msgspec.ValidationError("a run needs an `id`")
        if not (record["native_id"] and _STORED_ID.fullmatch(name)):
            parent = record["parent"].text
            given |= {"id": run_id(NAME, name), "native_id": name}
            given["parent"] = run_id(NAME, parent) if parent else None
        elif not _STORED_ID.fullmatch(record["parent"].text):
            given["parent"] = None
        for field in ("source", "project", "user"):
            if record[field].text:
                given[field] = one_line(excerpt(record[field].text, 400))
        self.begin(self._convert({"source": "custom"} | given, Run))

    def _event(self, record: Node, kind: Any) -> None:
        named = str(record["run"].value or "")
        exported = named in self.runs
        run = named if exported else run_id(NAME, named) if named else self.run
        if run not in self.runs:
            raise msgspec.ValidationError("no line of kind `run` has opened its run")
        own = record["id"].value
        if not (exported and _STORED_ID.fullmatch(record["id"].text)):
            if own is None:  # Equal lines are told apart by their place in the run.
                self.state.seen[run] = self.state.seen.get(run, 0) + 1
                own = [self.state.seen[run], record.value]
            own = event_id(record["kind"].text, fingerprint(run, own, length=16), run)
        given = {"pointer": self.pointer} | record.fields
        given |= {"id": own, "run": run, "at": record["at"].time}
        if record["at"] and not given["at"]:
            self._report("`at` is not an ISO 8601 time")
        if record["kind"].text == "tool_call" and not exported:
            given = _implied(record) | given
        for name, value in record["usage"].fields.items():
            if value is not None and Node(value).count is None and name.endswith("_tokens"):
                raise msgspec.ValidationError(f"`usage.{name}` is not a count")
        self.events.append(self._convert(given, kind))

    def _convert(self, given: dict[str, Any], kind: Any) -> Any:
        """A key that is nearly one of ours is a slip. Any other may be the writer's own."""
        for key in given.keys() - {*kind.__struct_fields__, "kind", NAME}:
            for nearest in difflib.get_close_matches(key, kind.__struct_fields__, 1, 0.75):
                self._report(f"unknown key; did you mean `{nearest}`?")
        return msgspec.convert(given, kind, strict=False)

    def _report(self, problem: str) -> None:
        if len(self.problems) < 20:
            self.problems.append(f"line {self.state.line}: {problem}")


def _implied(call: Node) -> dict[str, Any]:
    """What a writer may leave out, because the rest of the line says it."""
    implied = calls.call_fields(call["tool"].text, call["arguments"])
    if call["command"]:
        implied |= {"action": "shell", "tool": call["tool"].text or "shell"}
    if call["exit_code"].integer is not None:
        implied["status"] = "failure" if call["exit_code"].integer else "success"
    return implied

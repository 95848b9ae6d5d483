"""Reads a transcript that is a sequence of JSON objects: one a line, a list, or a single one."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.events import (
    Action,
    Actor,
    Message,
    ModelCall,
    Note,
    Status,
    ToolCall,
    Usage,
    event_id,
)
from woodshed.core.excerpts import safe_run
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run, run_id
from woodshed.core.sources import Batch
from woodshed.integrations.agents.calls import call_fields
from woodshed.integrations.agents.jsonl import LineReader, ReaderState
from woodshed.integrations.agents.transcript_files import (
    head_of,
    open_transcript,
    size_of,
    unmarked,
)
from woodshed.integrations.agents.wrappers import prompt_fields
from woodshed.integrations.nodes import Node, parse

MAX_DOCUMENT_BYTES = 128 * 1024 * 1024
_BATCH_EVENTS = 2000
_MAX_KEY_CHARS = 300
_REMEMBERED_RUNS = 200
_HEAD_BYTES = 16 * 1024
# One line may come first: `opencode export` has printed its progress before the document.
_DOCUMENT = re.compile(rb"(?:[^{\[\n]*\n)?\s*(?=\[\s*\{|\{[ \t]*\r?\n)")
_MORE_LINES = re.compile(rb'\]\r?\n\{"')  # That list was only a bad first line.


class RecordState(ReaderState, kw_only=True):
    runs: dict[str, Run] = msgspec.field(default_factory=dict)
    """The latest runs, redacted. The last one is the current one."""
    seen: dict[str, int] = msgspec.field(default_factory=dict)
    """For records without ids: how often each fingerprint has come."""


class RecordReader(LineReader[dict[str, Any], RecordState]):
    """Lines are resumed. A document is read again whole, and ids make its events count once."""

    decoder = msgspec.json.Decoder(dict[str, Any])
    state_type = RecordState
    actions: ClassVar[Mapping[str, Action]] = {}
    """What the client's own tools do, by their names in lower case."""

    def __init__(self, path: Path, cursor: bytes | None) -> None:
        super().__init__(path, cursor)
        self.runs.update(self.state.runs)
        self.problems: list[str] = []

    @abstractmethod
    def record(self, record: Node) -> None:
        """Calls `begin` for each run, and then adds its events."""

    def take(self, line: dict[str, Any]) -> None:
        self.record(Node(line))

    def needs(self, line: dict[str, Any]) -> bool:
        return True

    def batches(self) -> Iterator[Batch]:
        head = head_of(self.path, _HEAD_BYTES)
        document = None if _MORE_LINES.search(head) else _DOCUMENT.match(head)
        for batch in self._document(document.end()) if document else super().batches():
            batch.problems += dict.fromkeys(self.problems)
            self.problems, self.runs = [], dict(self.state.runs)
            yield batch

    def _document(self, start: int) -> Iterator[Batch]:
        self.state = self.state_type(line=1)
        data = load_document(self.path, start)
        for record in data if isinstance(data.value, list) else [data]:
            self.record(record)
        events = [*self.events, *self.state.waiting.values()]
        yield Batch(runs=[*self.runs.values()], events=events, bytes_read=size_of(self.path))

    @property
    def is_full(self) -> bool:
        return len(self.events) > _BATCH_EVENTS

    def rows_read(self, versions: dict[str, str]) -> Batch:
        """A batch from a database. Its cursor is the version of each session that was read."""
        batch = Batch(
            runs=list(self.runs.values()),
            events=self.events,
            problems=list(dict.fromkeys(self.problems)),
            cursor=msgspec.msgpack.encode(versions),
        )
        self.runs, self.events = {}, []
        self.problems.clear()
        return batch

    def begin(self, run: Run) -> None:
        remembered = self.state.runs
        remembered.pop(run.id, None)
        self.runs[run.id] = remembered[run.id] = safe_run(run)
        if len(remembered) > _REMEMBERED_RUNS:
            del remembered[next(iter(remembered))]

    @property
    def run(self) -> str:
        """The id of the current run. Empty before the first."""
        return next(reversed(self.state.runs), "")

    @staticmethod
    def timed_key(native_id: Node, when: Node) -> str:
        """For ids that can repeat. With the time they are unique, and still the same in a fork."""
        return fingerprint(native_id.value, when.value, length=16)

    def common(self, kind: str, native_id: str, when: Node | None = None) -> dict[str, Any]:
        return {
            "id": event_id(kind, native_id, self.run),
            "run": self.run,
            "at": when.time if when else None,
            "pointer": self.pointer,
        }

    def say(self, key: str, when: Node | None, actor: Actor, text: str) -> None:
        if text := text.strip():
            self.events.append(Message(text=text, actor=actor, **self.common("message", key, when)))

    def prompt(self, key: str, when: Node | None, text: str, typed: bool = True) -> None:
        """A user's turn. A script or a parent agent does not type."""
        if text.strip():
            fields = prompt_fields(text, typed)
            self.events.append(Message(**fields, **self.common("message", key, when)))

    def interrupt(self, key: str, when: Node | None) -> None:
        fields = self.common("note", key, when)
        self.events.append(
            Note(topic="interruption", actor=Actor.USER, status=Status.INTERRUPTED, **fields)
        )

    def respond(
        self, key: str, when: Node | None, usage: Usage, model: str, calls: list[ToolCall]
    ) -> None:
        tools, fields = tuple(call.tool for call in calls), self.common("response", key, when)
        self.events.append(ModelCall(usage=usage, model=model or None, tools=tools, **fields))

    def call(self, key: str, when: Node | None, tool: str, arguments: Node) -> ToolCall:
        """A call without its result. The caller adds it, or has it wait."""
        fields = call_fields(tool, arguments, self.actions.get(tool.lower()))
        return ToolCall(**self.common("call", key, when), **fields)

    def wait(self, key: str, call: ToolCall) -> None:
        """In a scrubbed transcript, different calls have one key. Results then come in order."""
        while key in self.state.waiting and len(key) < _MAX_KEY_CHARS:
            key += "+"
        self.state.waiting[key] = call

    def finish(self, key: str, when: Node | None, result: dict[str, Any]) -> None:
        """Adds the call that waits under `key`, with its result."""
        if call := self.state.waiting.pop(key, None):
            ended = when.time if when else None
            seconds = (ended - call.at).total_seconds() if ended and call.at else None
            self.events.append(replace(call, seconds=seconds, **result))
        while following := self.state.waiting.pop(f"{key}+", None):
            self.state.waiting[key], key = following, f"{key}+"


def new_run(source: str, native_id: str, context: dict[str, str], **fields: str | None) -> Run:
    """Empty strings are unknowns."""
    known: dict[str, Any] = {name: value for name, value in fields.items() if value}
    context = {name: value for name, value in context.items() if value}
    identity = run_id(source, native_id)
    return Run(id=identity, source=source, native_id=native_id, context=context, **known)


def load_document(path: Path, start: int = 0) -> Node:
    with open_transcript(path) as (content, _):
        raw = b"".join(_pieces(content.read))
    try:
        return Node(parse(unmarked(raw)[start:].rstrip(b"\0")))
    except RecursionError as error:
        raise WoodshedError("nested too deeply") from error
    except ValueError as error:
        raise WoodshedError("unfinished or not valid JSON; it is read again next time") from error


def _pieces(read: Any) -> Iterator[bytes]:
    size = 0
    while piece := read(1 << 20):
        if (size := size + len(piece)) > MAX_DOCUMENT_BYTES:
            raise WoodshedError(f"one JSON document of over {MAX_DOCUMENT_BYTES >> 20} MB")
        yield piece

"""Streams a JSON Lines transcript in batches, going on from where the last read stopped."""

import io
import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Generic, TypeVar

import msgspec

from woodshed.core.events import Event, ToolCall
from woodshed.core.excerpts import safe_call
from woodshed.core.runs import Run
from woodshed.core.sources import Batch
from woodshed.core.text import without_surrogates
from woodshed.integrations.agents.transcript_files import open_transcript

MAX_LINE_BYTES = 64 * 1024 * 1024
_BATCH_BYTES = 16 * 1024 * 1024
_MAX_WAITING_CALLS = 200
_SEAM_BYTES = 256

Count = Annotated[int, msgspec.Meta(ge=0, le=2**48)]

Line = TypeVar("Line")
State = TypeVar("State", bound="ReaderState")


class ReaderState(msgspec.Struct, kw_only=True):
    """What a reader must remember to go on. It is stored, so text in it must be redacted."""

    offset: int = 0
    line: int = 0
    seam: tuple[int, int] = (0, 0)
    """Length and checksum of the bytes before `offset`, which show that the file only grew."""
    waiting: dict[str, ToolCall] = msgspec.field(default_factory=dict)
    """Calls without a result yet, by the client's id."""


class LineReader(ABC, Generic[Line, State]):
    """One reading of one file. A subclass turns each decoded line into events."""

    decoder: msgspec.json.Decoder[Line]
    state_type: type[State]

    def __init__(self, path: Path, cursor: bytes | None) -> None:
        self.path = path
        self._name = str(path)
        self.runs: dict[str, Run] = {}
        self.events: list[Event] = []
        self._problems: dict[str, list[int]] = {}
        self._last_line: bytes | None = None
        self.state = self.state_type()
        if cursor:
            self.state = msgspec.msgpack.decode(cursor, type=self.state_type)

    @abstractmethod
    def take(self, line: Line) -> None:
        """Adds to `runs`, `events` and `state`."""

    @abstractmethod
    def needs(self, line: dict[str, Any]) -> bool:
        """Whether a line of the wrong shape is a loss, or only a kind of record that we ignore."""

    @property
    def pointer(self) -> str:
        return f"{self._name}:{self.state.line}"

    def batches(self) -> Iterator[Batch]:
        with open_transcript(self.path) as (content, file):
            if self._resume(content):
                yield from self._read(content, file)
                return
        self.state = self.state_type()
        with open_transcript(self.path) as (content, file):
            yield from self._read(content, file)

    def _resume(self, content: BinaryIO) -> bool:
        length, checksum = self.state.seam
        skip = self.state.offset - length
        if content.seekable():
            content.seek(skip)
        else:
            while skip > 0 and (piece := content.read(min(skip, _BATCH_BYTES))):
                skip -= len(piece)
        return zlib.crc32(content.read(length)) == checksum

    def _read(self, content: BinaryIO, file: BinaryIO) -> Iterator[Batch]:
        state, start = self.state, self.state.offset
        while raw := content.readline(MAX_LINE_BYTES):
            size = len(raw)
            state.line += 1
            if size == MAX_LINE_BYTES and not raw.endswith(b"\n"):
                while not raw.endswith(b"\n") and (raw := content.readline(_BATCH_BYTES)):
                    size += len(raw)
                self._skip(f"longer than {MAX_LINE_BYTES >> 20} MB")
            elif problem := self._decode(raw):
                if not raw.endswith(b"\n"):
                    self._skip("unfinished; it is read again when the file grows")
                    state.line -= 1
                    break
                self._skip(problem)
            state.offset += size
            self._last_line = raw
            state.line -= raw[-1:] != b"\n"  # Its newline is still to come.
            if state.offset - start > _BATCH_BYTES:
                start = state.offset
                yield self._batch(file)
        yield self._batch(file)

    def _decode(self, raw: bytes) -> str | None:
        """Returns what is wrong with the line, if anything."""
        try:
            line = self.decoder.decode(raw)
        except (ValueError, msgspec.DecodeError, RecursionError):
            return self._repair(raw)
        self.take(line)
        return None

    def _repair(self, raw: bytes) -> str | None:
        """The slow way, for a BOM, invalid UTF-8, a lone surrogate, or to name the fault."""
        text = raw.decode("utf-8-sig", "replace").strip("\0 \t\r\n")
        if not text:
            return None
        try:
            data = json.loads(text, strict=False, parse_constant=lambda _: None)
            if not isinstance(data, dict):
                return "not a JSON object"
            line = self.decoder.decode(without_surrogates(json.dumps(data, ensure_ascii=False)))
        except RecursionError:
            return "nested too deeply"
        except msgspec.ValidationError as error:
            place = str(error).rpartition(" - at ")[2] if " - at " in str(error) else "a field"
            return f"{place} has an unexpected value" if self.needs(data) else None
        except (ValueError, msgspec.DecodeError):
            return "not valid JSON"
        self.take(line)
        return None

    def _skip(self, problem: str) -> None:
        self._problems.setdefault(problem, []).append(self.state.line)

    def _batch(self, file: BinaryIO) -> Batch:
        if self._last_line is not None:
            seam = self._last_line[-_SEAM_BYTES:]
            self.state.seam = len(seam), zlib.crc32(seam)
        waiting = list(self.state.waiting.items())
        self.events += [call for _, call in waiting]
        self.state.waiting = {key: safe_call(call) for key, call in waiting[-_MAX_WAITING_CALLS:]}
        batch = Batch(
            runs=list(self.runs.values()),
            events=self.events,
            problems=[f"{_lines(lines)}: {problem}" for problem, lines in self._problems.items()],
            cursor=msgspec.msgpack.encode(self.state),
            bytes_read=file.tell(),
        )
        self.events, self._problems = [], {}
        return batch


def _lines(numbers: list[int]) -> str:
    shown = ", ".join(map(str, numbers[:5]))
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"line{'s' if len(numbers) > 1 else ''} {shown}{more}"


def leading_records(head: bytes, limit: int = 200) -> Iterator[dict[str, Any]]:
    """The objects at the start of a file, for telling its format."""
    for raw in islice(io.BytesIO(head), limit):
        try:
            data = json.loads(raw.decode(errors="replace"), strict=False)
        except (ValueError, RecursionError):
            continue
        if isinstance(data, dict):
            yield data

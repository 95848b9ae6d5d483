"""Opens a transcript read-only, compressed or not."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO

from woodshed.core.errors import WoodshedError

HEAD_BYTES = 256 * 1024
_BUFFER_BYTES = 128 * 1024
_ZSTD = b"\x28\xb5\x2f\xfd"

_in_memory: ContextVar[tuple[Path, bytes] | None] = ContextVar("in_memory", default=None)


@contextmanager
def from_memory(path: Path, content: bytes) -> Iterator[None]:
    """Lets readers open a transcript that is on no disk. Unredacted text is never written."""
    token = _in_memory.set((path, content))
    try:
        yield
    finally:
        _in_memory.reset(token)


def size_of(path: Path) -> int:
    content = _held(path)
    return path.stat().st_size if content is None else len(content)


def _held(path: Path) -> bytes | None:
    held = _in_memory.get()
    return held[1] if held and held[0] == path else None


@contextmanager
def open_transcript(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The content, and the file on disk, whose position shows progress."""
    raw: Any = io.FileIO(path) if (content := _held(path)) is None else io.BytesIO(content)
    with io.BufferedReader(raw, _BUFFER_BYTES) as file:
        if not file.peek(4).startswith(_ZSTD):
            yield file, file
            return
        import zstandard

        try:
            stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            yield io.BufferedReader(stream, _BUFFER_BYTES), file
        except zstandard.ZstdError as error:
            raise WoodshedError(f"the compressed data is damaged ({error})") from error


def head_of(path: Path, size: int = HEAD_BYTES) -> bytes:
    with open_transcript(path) as (content, _):
        return unmarked(content.read(size))


def unmarked(start: bytes) -> bytes:
    """Without a byte-order mark, for the parsers that take bytes."""
    return start.removeprefix(codecs.BOM_UTF8)

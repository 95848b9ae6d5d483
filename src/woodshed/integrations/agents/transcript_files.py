"""Opens a transcript read-only, compressed or not."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from woodshed.core.errors import WoodshedError

HEAD_BYTES = 256 * 1024
_BUFFER_BYTES = 128 * 1024
_ZSTD = b"\x28\xb5\x2f\xfd"


@contextmanager
def open_transcript(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The content, and the file on disk, whose position shows progress."""
    with io.BufferedReader(io.FileIO(path), _BUFFER_BYTES) as file:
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

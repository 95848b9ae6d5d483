"""The contract between a transcript format and the observe stage."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import msgspec

from woodshed.core.events import Event
from woodshed.core.machine import Machine
from woodshed.core.runs import Run

EDITION = 1
"""Raise it when a reader learns something. Transcripts are then read again, and what they give
replaces the stored events of the same id. So an event's id must never change."""


class Batch(msgspec.Struct, kw_only=True):
    """A piece of a transcript. It is stored in one transaction, together with its cursor."""

    runs: list[Run] = msgspec.field(default_factory=list)
    """Every run that `events` names."""
    events: list[Event] = msgspec.field(default_factory=list)
    problems: list[str] = msgspec.field(default_factory=list)
    """What was skipped, and why. Never quotes the file, which may hold secrets."""
    cursor: bytes | None = None
    """Where to go on. It is stored as it is, so the source redacts any text in it."""
    bytes_read: int = 0
    """Of the file on disk, so far, for the progress bar."""


class Source(Protocol):
    """A transcript format. Registers under the entry-point group `woodshed.sources`."""

    name: str

    def locations(self, machine: Machine) -> list[Path]:
        """The folders or files where the client keeps its logs, whether they exist or not."""

    def recognises(self, path: Path, head: bytes) -> bool:
        """Decides by `head`, the start of the content: decompressed, and without a BOM."""

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        """Streams what is new since `cursor`, opening the file read-only.

        Events may be reported again: the store keeps one of each id. Their text is raw, and
        the stage redacts it. A bad record is a problem of its batch; a file that cannot be
        read at all raises `OSError` or `WoodshedError`.
        """

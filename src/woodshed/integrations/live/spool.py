"""Reads what the hook captured."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from woodshed.core.events import PermissionPrompt
from woodshed.core.machine import Machine
from woodshed.core.sources import Batch
from woodshed.integrations.agents.jsonl import LineReader, ReaderState
from woodshed.integrations.live.capture import Captured, spool_folder


class HookSource:
    name = "hook"

    def locations(self, machine: Machine) -> list[Path]:
        folder = spool_folder(machine)
        return [folder] if folder.is_dir() else []

    def recognises(self, path: Path, head: bytes) -> bool:
        return head.startswith(b'{"woodshed_hook":')

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _Reader(LineReader[Captured, ReaderState]):
    decoder = msgspec.json.Decoder(Captured)
    state_type = ReaderState

    def needs(self, line: dict[str, Any]) -> bool:
        return True

    def take(self, line: Captured) -> None:
        """Not every client gives its hooks the ids of its transcript. So what a transcript tells
        is left to it, and counts once. Only permission prompts are in none."""
        told = _has_content(line.run.transcript)
        if isinstance(line.event, PermissionPrompt) or not told:
            self.runs[line.run.id] = line.run if told else replace(line.run, transcript=None)
            self.events.append(replace(line.event, pointer=self.pointer))


def _has_content(path: str | None) -> bool:
    try:
        return path is not None and Path(path).stat().st_size > 0
    except (OSError, ValueError):
        return False

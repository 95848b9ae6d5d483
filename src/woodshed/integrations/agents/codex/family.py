"""Finds the first ancestor of a fork or subagent.

Token counts have no id. Equal counts are one request if they are in one family, and a
coincidence if they are not.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

from woodshed.core.errors import WoodshedError
from woodshed.integrations.agents.codex.records import Line
from woodshed.integrations.agents.transcript_files import head_of

_ROOTS = ("sessions", "archived_sessions")


class Families:
    def __init__(self) -> None:
        self._files: dict[Path, list[Path]] = {}
        self._headers: dict[Path, tuple[str | None, str | None]] = {}

    def first_ancestor(self, parent: str, child_file: Path) -> str:
        seen = {parent}
        while (older := self._parent_of(parent, child_file)) and older not in seen:
            seen.add(parent := older)
        return parent

    def _parent_of(self, thread: str, near: Path) -> str | None:
        root = next((each for each in near.parents if each.name in _ROOTS), None)
        folders = [root.with_name(name) for name in _ROOTS] if root else []
        named = [path for folder in folders for path in self._list(folder) if thread in path.name]
        for path in named or near.parent.glob("*.jsonl*"):
            own, parent = self._header(path)
            if own == thread:
                return parent
        return None

    def _list(self, folder: Path) -> list[Path]:
        if folder not in self._files:
            self._files[folder] = list(folder.rglob("*.jsonl*"))
        return self._files[folder]

    def _header(self, path: Path) -> tuple[str | None, str | None]:
        if path not in self._headers:
            self._headers[path] = None, None
            with suppress(OSError, WoodshedError, ValueError, msgspec.DecodeError, RecursionError):
                meta = msgspec.json.decode(head_of(path).partition(b"\n")[0], type=Line).payload
                if meta:
                    self._headers[path] = meta.id, meta.forked_from_id or meta.parent_thread
        return self._headers[path]

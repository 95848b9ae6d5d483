"""A file that is ours from its first byte to its last."""

import json
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from woodshed.core.placements.base import BasePlacement, FileState, NotedPlacement
from woodshed.core.text import excerpt, one_line


class OwnFile(NotedPlacement, frozen=True, kw_only=True, tag="own_file"):
    text: str
    previous: bytes | None = None
    """A file of the same name that was there before."""

    @property
    def identity(self) -> object:
        return self.path, self.text

    def noting(self, state: FileState, live: Sequence[BasePlacement]) -> Self:
        earlier = (e.previous for e in live if isinstance(e, OwnFile) and e.path == self.path)
        found = None if self._holds(state) else state.content
        return replace(super().noting(state, live), previous=next(earlier, found))

    def add(self, state: FileState) -> FileState:
        return state if self._holds(state) else FileState(content=self.text.encode())

    def remove(self, state: FileState) -> FileState:
        return self.no_file if self.previous is None else FileState(content=self.previous)

    def hand_edit(self, state: FileState) -> str | None:
        if state.content is None or self._holds(state):
            return None
        return one_line(excerpt(state.content.decode(errors="replace"), 300))

    def _holds(self, state: FileState) -> bool:
        """Git may have changed the line endings, and a formatter the layout. That is no edit."""
        if state.content is None:
            return False
        found = state.content.decode("utf-8-sig", "replace")
        if self.path.endswith(".json"):
            try:
                return bool(json.loads(found) == json.loads(self.text))
            except (ValueError, RecursionError):
                pass
        return found.split() == self.text.split()

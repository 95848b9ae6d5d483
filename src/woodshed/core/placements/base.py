"""What every kind of placement has."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Self

from msgspec.structs import replace

from woodshed.core.records import Record


class FileState(Record, frozen=True, kw_only=True):
    content: bytes | None
    """None for a file that does not exist."""
    missing_folders: int = 0
    """Without content: how many of the folders above it do not exist either, or may go."""


class BasePlacement(Record, frozen=True, kw_only=True, tag_field="kind"):
    """A subclass has three pure methods.

    `add(state)` and `remove(state)` return the next `FileState`. Each changes nothing the second
    time, and `remove` after `add` restores every byte. `hand_edit(state)` returns what a person
    has made of our text, or None if they left it alone.
    """

    path: str

    @property
    def identity(self) -> object:
        """Equal for placements that do the same, whatever each noted for its undoing."""
        return self

    def noting(self, state: FileState, live: Sequence["BasePlacement"]) -> Self:
        """With what `remove` must know of the file as it was before any of the `live` came."""
        return self


class NotedPlacement(BasePlacement, frozen=True, kw_only=True):
    """For files that have no room for a marker, so the notes are kept with the installation."""

    new_folders: int = 0
    """How many of the folders above the file were made for placements."""

    def noting(self, state: FileState, live: Sequence[BasePlacement]) -> Self:
        made = {
            folder
            for each in live
            if isinstance(each, NotedPlacement)
            for folder in PurePath(each.path).parents[: each.new_folders]
        }
        existing = PurePath(self.path).parents[state.missing_folders :]
        return replace(self, new_folders=state.missing_folders + len(made.intersection(existing)))

    @property
    def no_file(self) -> FileState:
        return FileState(content=None, missing_folders=self.new_folders)

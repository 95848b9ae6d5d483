"""What every kind of placement has."""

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

"""Works out what placements do to files, then does it."""

import difflib
import hashlib
from collections.abc import Sequence
from pathlib import Path

from woodshed.core.callbacks import Confirm
from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.placements import BlockLine, FileState, Placement
from woodshed.core.records import Record
from woodshed.core.text import excerpt
from woodshed.integrations.files import read_state, write_state


class FileEdit(Record, frozen=True, kw_only=True):
    """What is shown and journalled of a change to one file."""

    path: str
    diff: str
    sha256_before: str | None
    sha256_after: str | None

    @property
    def is_record(self) -> bool:
        """It is Woodshed's note of a fix, and not the fix."""
        return ".woodshed/fixes/" in self.path.replace("\\", "/")


class Edits:
    """All files are worked out before any is written, so a bad one stops the whole change."""

    def __init__(self, add: Sequence[Placement], remove: Sequence[Placement]) -> None:
        self._before = {each.path: read_state(Path(each.path)) for each in (*remove, *add)}
        self._after = dict(self._before)
        self.hand_edits: list[tuple[str, str]] = []
        for each in remove:
            # An edit that the new text takes over is not lost.
            if not any(_takes_over(new, each, self._before[each.path]) for new in add):
                self._note_hand_edit(each)
            if not any(_is_the_same_line(new, each) for new in add):
                self._after[each.path] = each.remove(self._after[each.path])
        replaced = {each.path for each in remove}
        for each in add:
            if each.path not in replaced:
                self._note_hand_edit(each)
            self._after[each.path] = each.add(self._after[each.path])

    def _note_hand_edit(self, placement: Placement) -> None:
        if (text := placement.hand_edit(self._before[placement.path])) is not None:
            self.hand_edits.append((placement.path, text))

    def confirm_hand_edits(self, confirm: Confirm) -> None:
        for path, text in self.hand_edits:
            if not confirm(
                f"Someone edited our text in {path} to read:\n  {text}\nDrop that edit?"
            ):
                raise RefusedError(f"The hand edit in {path} was kept, and nothing was changed.")

    def write(self) -> None:
        """If one file cannot be written, the others are put back."""
        written: list[str] = []
        try:
            for path in self._changed():
                if read_state(Path(path)).content != self._before[path].content:
                    raise WoodshedError(
                        f"{path} has just been changed by something else. Try again."
                    )
                write_state(Path(path), self._after[path])
                written.append(path)
        except WoodshedError:
            for path in reversed(written):
                write_state(Path(path), self._before[path])
            raise
        for path in written:  # A folder made for one file may have held another until now.
            if self._after[path].content is None:
                write_state(Path(path), self._after[path])

    def summary(self) -> list[FileEdit]:
        return [_describe(path, self._before[path], self._after[path]) for path in self._changed()]

    def _changed(self) -> list[str]:
        return [
            path for path, old in self._before.items() if old.content != self._after[path].content
        ]


def _is_the_same_line(new: Placement, old: Placement) -> bool:
    """Then `add` rewords it where it stands."""
    if not (isinstance(new, BlockLine) and isinstance(old, BlockLine)):
        return False
    return (new.path, new.id) == (old.path, old.id)


def _takes_over(new: Placement, old: Placement, state: FileState) -> bool:
    return new.path == old.path and type(new) is type(old) and new.add(state) == state


def _describe(path: str, before: FileState, after: FileState) -> FileEdit:
    states = before.content, after.content
    old, new = ((content or b"").decode(errors="replace").splitlines() for content in states)
    hashes = [
        None if content is None else hashlib.sha256(content).hexdigest() for content in states
    ]
    diff = "\n".join(difflib.unified_diff(old, new, path, path, n=0, lineterm=""))
    return FileEdit(
        path=path, diff=excerpt(diff, 100_000), sha256_before=hashes[0], sha256_after=hashes[1]
    )

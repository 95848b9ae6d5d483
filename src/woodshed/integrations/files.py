"""Reads and replaces the user's files, so that no moment shows half a write."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.core.placements import FileState, Placement


def read_state(path: Path) -> FileState:
    try:
        return FileState(content=path.read_bytes())
    except FileNotFoundError:
        missing = sum(not folder.exists() for folder in path.parents)
        return FileState(content=None, missing_folders=missing)
    except OSError as error:
        raise WoodshedError(f"Cannot read {path}: {error.strerror}.") from error


def write_state(path: Path, state: FileState) -> None:
    try:
        if state.content is not None:
            write_atomically(path, state.content)
            return
        path.unlink(missing_ok=True)
    except OSError as error:
        raise WoodshedError(f"Cannot write {path}: {error.strerror}.") from error
    with contextlib.suppress(OSError):  # A folder that has gained other files stays.
        for folder in path.parents[: state.missing_folders]:
            folder.rmdir()


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_nlink > 1:
        _overwrite(path, content)  # A rename would part it from its hard links.
        return
    # One name, so that the next write clears what a killed one left behind.
    draft = path.with_name(f".{path.name}.woodshed-draft")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _overwrite(path: Path, content: bytes) -> None:
    """Grows the file before it changes a byte, so a full disk leaves the old text whole."""
    before = path.read_bytes()
    try:
        _write_at(path, len(before), content[len(before) :])
        _write_at(path, 0, content[: len(before)])
    except BaseException:
        os.truncate(path, len(before))
        _write_at(path, 0, before)
        raise
    os.truncate(path, len(content))


def _write_at(path: Path, offset: int, content: bytes) -> None:
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def place(placements: Iterable[Placement]) -> None:
    for placement in placements:
        path = Path(placement.path)
        write_state(path, placement.add(read_state(path)))

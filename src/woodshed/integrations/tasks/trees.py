"""Moves a task's files between memory and a folder."""

import os
from collections.abc import Iterable
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.core.tasks import File

# Editors, file managers and test runs leave these, and they must not make a task look changed.
_LITTER = {"__pycache__", ".pytest_cache", ".DS_Store", "Thumbs.db", "desktop.ini"}


def read_tree(folder: Path) -> tuple[File, ...]:
    """Links are kept as links and never followed, so a task cannot pull in the host's files."""
    if folder.is_symlink():
        raise WoodshedError(f"{folder} is a link. A task must hold its own files.")
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _LITTER]
        for name in {*folders, *names} - _LITTER:
            path = Path(parent, name)
            if path.is_symlink() or path.is_file():
                found.append(_read(path, path.relative_to(folder).as_posix()))
    return tuple(sorted(found, key=lambda file: file.path))


def _read(path: Path, name: str) -> File:
    try:
        if path.is_symlink():
            return File(path=name, content=os.fsencode(path.readlink()), link=True)
        return File(path=name, content=path.read_bytes(), executable=path.stat().st_mode & 64 > 0)
    except OSError as error:
        raise WoodshedError(f"Cannot read {path}: {error.strerror}.") from error


def write_tree(files: Iterable[File], folder: Path) -> None:
    """A later file replaces an earlier one. Nothing is written through a link."""
    folder.mkdir(parents=True, exist_ok=True)
    made = {folder}
    for file in files:
        path = folder / file.path
        if path.parent not in made:
            for parent in reversed(Path(file.path).parents[:-1]):
                if (folder / parent).is_symlink():
                    (folder / parent).unlink()
                (folder / parent).mkdir(exist_ok=True)
            made.add(path.parent)
        path.unlink(missing_ok=True)
        if file.link:
            path.symlink_to(os.fsdecode(file.content))
            continue
        path.write_bytes(file.content)
        if file.executable:
            path.chmod(0o755)

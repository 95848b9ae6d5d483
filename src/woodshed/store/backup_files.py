"""The files that a backup carries beside its tables, since nothing could make them again."""

import sqlite3
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path, PurePosixPath

from woodshed.core.errors import WoodshedError
from woodshed.integrations.sqlite_files import read_only

_FOLDERS = ("adapters", "held-out")
_UNFINISHED = "adapters/unfinished/"
_PART_BYTES = 16 * 1024 * 1024


def pack(data: Path, backup: Path) -> None:
    found = (path for folder in _FOLDERS for path in sorted((data / folder).rglob("*")))
    names = [path.relative_to(data).as_posix() for path in found if path.is_file()]
    if not (names := [name for name in names if not name.startswith(_UNFINISHED)]):
        return
    with closing(sqlite3.connect(backup)) as db, db:
        db.execute(
            "CREATE TABLE backup_files "
            "(path TEXT, part INTEGER, mode INTEGER, content BLOB, PRIMARY KEY (path, part))"
        )
        for name in names:
            mode = (data / name).stat().st_mode & 0o777
            with (data / name).open("rb") as file:
                read = partial(file.read, _PART_BYTES)
                add = "INSERT INTO backup_files VALUES (?, ?, ?, ?)"
                db.execute(add, (name, 0, mode, read()))
                parts = enumerate(iter(read, b""), 1)
                db.executemany(add, ((name, number, mode, part) for number, part in parts))


def unpack(backup: Path, data: Path) -> None:
    """Each file appears whole, and none that is there is replaced."""
    with read_only(backup) as db:
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'backup_files'").fetchone():
            return
        files = db.execute("SELECT path, mode FROM backup_files WHERE part = 0").fetchall()
        targets = [_target(name, data, backup) for name, _ in files]
        for (name, mode), target in zip(files, targets, strict=True):
            if target.exists():
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            parts = "SELECT content FROM backup_files WHERE path = ? ORDER BY part"
            with tempfile.TemporaryDirectory(prefix="import-", dir=data) as folder:
                draft = Path(folder, "file")
                with draft.open("wb") as file:
                    file.writelines(content for (content,) in db.execute(parts, (name,)))
                draft.chmod(mode & 0o777)
                draft.replace(target)


def _target(name: str, data: Path, backup: Path) -> Path:
    target = data.joinpath(*PurePosixPath(name).parts)
    if not any((data / each).resolve() in target.resolve().parents for each in _FOLDERS):
        raise WoodshedError(
            f"{backup} holds a file that has no place in the data folder: {name!r}."
        )
    return target

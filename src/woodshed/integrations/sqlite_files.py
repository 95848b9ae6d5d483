"""Opens a SQLite file that is not ours to change."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from woodshed.core.errors import WoodshedError

MAGIC = b"SQLite format 3\0"


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


@contextmanager
def read_only(path: Path) -> Iterator[sqlite3.Connection]:
    # Even a read-only connection would leave a log and an index file beside a closed database.
    path = path.resolve()
    in_use = any(Path(f"{path}-{kind}").exists() for kind in ("wal", "journal"))
    address = f"{path.as_uri()}?mode=ro{'' if in_use else '&immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda raw: raw.decode(errors="replace")
            yield db
    except sqlite3.Error as error:
        raise WoodshedError(f"{path.name} cannot be read: {error}") from error


def columns(db: sqlite3.Connection, table: str) -> set[str]:
    """Empty if there is no such table."""
    return {row[0] for row in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}

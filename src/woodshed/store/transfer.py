"""Copies a whole store. It walks the schema, so a table is included as soon as it is declared.

A backup is itself a SQLite store. That is how an old one is brought up to date: by migrations.
"""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, func, select, tuple_

from woodshed.core.errors import WoodshedError
from woodshed.core.records import Record
from woodshed.integrations.sqlite_files import read_only
from woodshed.store import backup_files, events, journal, runs
from woodshed.store.catalogue import tables
from woodshed.store.connection import FILE_NAME, NAMELESS
from woodshed.store.database import Store
from woodshed.store.schema import chunks

_CHUNK_ROWS = 500

_Row = dict[str, Any]


class Copied(Record, frozen=True, kw_only=True):
    added: dict[str, int]
    """Rows, by table."""
    differing: dict[str, int]
    """Rows that both stores had, unlike each other. The receiving store kept its own."""


def back_up(store: Store, path: Path, host: str) -> Copied:
    """One moment of the store, while others go on writing. The file appears whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=".woodshed-", dir=path.parent) as folder:
        with closing(Store(Path(folder))) as copy, store.read() as source, copy.write() as db:
            copied = _copy(source, db, {host: ""})
        finished = Path(folder, FILE_NAME)
        backup_files.pack(store.folder, finished)
        finished.chmod(0o600)
        finished.replace(path)
    return copied


def restore(store: Store, path: Path, host: str, user: str) -> Copied:
    """Adds what the store lacks, in one transaction. Nothing in it is changed or removed."""
    with _up_to_date(path, store.folder) as copy, copy.read() as source, store.write() as db:
        last = db.scalar(select(func.max(events.table.c.number)))
        copied = _copy(source, db, {"": host})
        if last:  # Runs that were here may have gained events, and are to be summed up again.
            grown = select(events.table.c.run).where(events.table.c.number > last)
            again = runs.table.update().values(revision=runs.table.c.revision + 1)
            db.execute(again.where(runs.table.c.id.in_(grown)))
        if copied.added:
            journal.add(db, user, "data.imported", path.name, rows=copied.added)
        backup_files.unpack(path, store.folder)
    return copied


@contextmanager
def _up_to_date(path: Path, folder: Path) -> Iterator[Store]:
    with read_only(path) as file:
        names = {row[0] for row in file.execute("SELECT name FROM sqlite_master")}
        if not {"alembic_version", "journal", "runs"} <= names:
            raise WoodshedError(f"{path} is a database, but not one of Woodshed's.")
        try:
            opened = Store(folder, copy_of=file)
        except WoodshedError as error:
            raise WoodshedError(str(error).replace(NAMELESS, str(path))) from error
    with closing(opened):
        yield opened


def _copy(source: Connection, target: Connection, hosts: dict[str, str]) -> Copied:
    """`hosts` renames this machine: a local store calls it "", and a shared one by its name."""
    added, differing = Counter[str](), Counter[str]()
    for table in tables():
        merge = _Merge(target, table) if target.execute(select(table).limit(1)).first() else None
        query = select(table).order_by(*table.primary_key)
        found = source.execute(query.execution_options(yield_per=_CHUNK_ROWS))
        for chunk in found.mappings().partitions(_CHUNK_ROWS):
            rows = [dict(row) for row in chunk]
            for row in rows if "host" in table.c else ():
                row["host"] = hosts.get(row["host"], row["host"])
            if rows := merge.missing(rows) if merge else rows:
                target.execute(table.insert(), rows)
                added[table.name] += len(rows)
        differing[table.name] = merge.differing if merge else 0
        if not merge and added[table.name]:
            _go_on_counting(target, table)
    return Copied(added=dict(+added), differing=dict(+differing))


class _Merge:
    """Finds the rows that a table lacks. A serial number means nothing in another store."""

    def __init__(self, db: Connection, table: Table) -> None:
        self._db, self.differing = db, 0
        self._columns = [each for each in table.c if each is not table.autoincrement_column]
        unique = [index.columns for index in table.indexes if index.unique]
        natural = [table.primary_key.columns] if table.autoincrement_column is None else unique
        self._keys = list(natural[0]) if natural else []
        self._present: Counter[int] = Counter()
        if not self._keys:  # A log: its rows are known by all that they hold.
            self._present.update(hash(tuple(row)) for row in db.execute(select(*self._columns)))

    def missing(self, given: Sequence[_Row]) -> list[_Row]:
        rows = [{column.name: row[column.name] for column in self._columns} for row in given]
        if not self._keys:
            return [row for row in rows if not self._take(hash(tuple(row.values())))]
        keyed = {self._key(row): row for row in rows}
        for keys in chunks(list(keyed), 100):
            query = select(*self._columns).where(tuple_(*self._keys).in_(keys))
            # The second condition lets SQLite use its index.
            query = query.where(self._keys[0].in_({key[0] for key in keys}))
            for here in self._db.execute(query).mappings():
                self.differing += keyed.pop(self._key(here)).get("body") != here.get("body")
        return list(keyed.values())

    def _key(self, row: Any) -> tuple[Any, ...]:
        return tuple(row[column.name] for column in self._keys)

    def _take(self, digest: int) -> bool:
        self._present[digest] -= 1
        return self._present[digest] >= 0


def _go_on_counting(db: Connection, table: Table) -> None:
    """PostgreSQL's counter does not notice numbers that were given to it."""
    serial = table.autoincrement_column
    if serial is not None and db.dialect.name == "postgresql":
        counter = func.pg_get_serial_sequence(table.name, serial.name)
        db.execute(select(func.setval(counter, func.max(serial))))

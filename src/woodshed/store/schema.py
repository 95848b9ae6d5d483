"""What all tables share.

A row holds its record whole, as JSON in `body`, and repeats in columns what queries filter on.
So a record can gain a field, with a default, without a migration.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Integer,
    MetaData,
    Select,
    Table,
    Text,
    true,
)
from sqlalchemy.dialects import sqlite

from woodshed.core.errors import NotFoundError
from woodshed.core.projects import Scope

metadata = MetaData()

Serial = BigInteger().with_variant(Integer, "sqlite")

T = TypeVar("T")


def body_column() -> Column[str]:
    return Column("body", Text, nullable=False)


def encode(record: object) -> str:
    return msgspec.json.encode(record).decode()


def timestamp(at: datetime | None) -> str | None:
    """Times are stored as text of one width, which sorts the same in every database."""
    if at is None:
        return None
    if at.tzinfo is UTC and at.microsecond:  # The same text, four times as fast.
        return msgspec.json.encode(at)[1:-2].decode() + "+00:00"
    return at.astimezone(UTC).isoformat(timespec="microseconds")


def load(db: Connection, query: Select[Any], record: type[T]) -> list[T]:
    decoder = msgspec.json.Decoder(record)
    return [decoder.decode(body) for body in db.scalars(query)]


def insert(db: Connection, table: Table) -> Any:
    """An INSERT that can say what to do on a conflict, in this database's dialect."""
    if db.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def upsert(db: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        statement = insert(db, table)
        keys = [column.name for column in table.primary_key]
        changes = {name: statement.excluded[name] for name in rows[0] if name not in keys}
        db.execute(statement.on_conflict_do_update(index_elements=keys, set_=changes), rows)


def within(column: ColumnElement[str], scope: Scope) -> ColumnElement[bool]:
    return true() if scope is None else column.in_(scope)


def chunks(items: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Databases limit the parameters of one statement."""
    return (items[start : start + size] for start in range(0, len(items), size))


def find(db: Connection, table: Table, prefix: str, record: type[T], noun: str) -> T:
    """The one record whose id starts with `prefix`."""
    prefix = prefix.strip().lower()
    starts = table.c.id.startswith(prefix, autoescape=True)
    query = table.select().with_only_columns(table.c.id, table.c.body).where(starts)
    rows = db.execute(query.order_by(table.c.id).limit(5)).all() if prefix else []
    if not rows:
        raise NotFoundError(f"No {noun} has the id {prefix!r}. `woodshed {noun}s` lists them.")
    if len(rows) > 1 and rows[0].id != prefix:
        ids = ", ".join(row.id for row in rows)
        raise NotFoundError(f"Several {noun}s start with {prefix!r}: {ids}. Give more of the id.")
    return msgspec.json.decode(rows[0].body, type=record)

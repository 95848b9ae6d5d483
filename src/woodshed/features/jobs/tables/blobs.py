"""Bytes that other machines need. A key stands for one content, so a blob never changes."""

from sqlalchemy import Column, Connection, LargeBinary, Table, Text, select

from woodshed.core.errors import NotFoundError
from woodshed.store.schema import insert, metadata

table = Table(
    "blobs",
    metadata,
    Column("key", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)


def has(db: Connection, key: str) -> bool:
    return db.scalar(select(table.c.key).where(table.c.key == key)) is not None


def put(db: Connection, key: str, content: bytes) -> None:
    db.execute(insert(db, table).on_conflict_do_nothing(), {"key": key, "content": content})


def get(db: Connection, key: str) -> bytes:
    content = db.scalar(select(table.c.content).where(table.c.key == key))
    if content is None:
        raise NotFoundError(f"The store has no blob {key}.")
    return bytes(content)

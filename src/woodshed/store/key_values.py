"""Small named values, such as how far a trigger has got or what the user has agreed to."""

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.store.schema import metadata, upsert

table = Table(
    "marks",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)


def get(db: Connection, key: str) -> str | None:
    value: str | None = db.scalar(select(table.c.value).where(table.c.key == key))
    return value


def put(db: Connection, key: str, value: str) -> None:
    upsert(db, table, [{"key": key, "value": value}])


def remove(db: Connection, key: str) -> None:
    db.execute(table.delete().where(table.c.key == key))

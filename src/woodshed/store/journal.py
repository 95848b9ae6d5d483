"""The append-only record of every change, written in the transaction that makes the change."""

from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import Column, Connection, Index, Table, Text, func, select

from woodshed.core.records import Record, now
from woodshed.store.schema import Serial, body_column, encode, load, metadata, timestamp

table = Table(
    "journal",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("at", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False),
    body_column(),
    Index("journal_subject", "subject"),
)
_INSERT = table.insert()


class Entry(Record, frozen=True, kw_only=True):
    at: datetime
    actor: str
    action: str
    """`noun.verb`, such as `proposal.applied`."""
    subject: str
    details: dict[str, Any] = msgspec.field(default_factory=dict)


def add(db: Connection, actor: str, action: str, subject: str, **details: object) -> None:
    entry = Entry(at=now(), actor=actor, action=action, subject=subject, details=details)
    row = {"at": timestamp(entry.at), "actor": actor, "action": action, "subject": subject}
    db.execute(_INSERT, row | {"body": encode(entry)})


def entries(db: Connection, subject: str | None = None) -> list[Entry]:
    query = select(table.c.body).order_by(table.c.number)
    return load(db, query if subject is None else query.where(table.c.subject == subject), Entry)


def latest(db: Connection, subject: str) -> Entry | None:
    query = select(table.c.body).where(table.c.subject == subject)
    return next(iter(load(db, query.order_by(table.c.number.desc()).limit(1), Entry)), None)


def length(db: Connection) -> int:
    """Grows with every change to the store."""
    return db.scalar(select(func.max(table.c.number))) or 0


def after(db: Connection, number: int, limit: int) -> list[tuple[int, Entry]]:
    """Writers take turns, so the numbers are in the order of the commits."""
    query = select(table.c.number, table.c.body).where(table.c.number > number)
    rows = db.execute(query.order_by(table.c.number).limit(limit))
    return [(row.number, msgspec.json.decode(row.body, type=Entry)) for row in rows]

"""Alerts. They live in the journal, since each is something that happened once."""

from datetime import datetime

import msgspec
from sqlalchemy import Connection, select

from woodshed.core.monitoring import Alert
from woodshed.store import journal
from woodshed.store.schema import load, timestamp

_ACTION = "alert.raised"


def add(db: Connection, alert: Alert, actor: str) -> None:
    journal.add(db, actor, _ACTION, alert.proposal, **msgspec.to_builtins(alert))


def since(db: Connection, start: datetime) -> list[Alert]:
    """Oldest first."""
    columns = journal.table.c
    query = select(columns.body).where(columns.action == _ACTION, columns.at >= timestamp(start))
    entries = load(db, query.order_by(columns.number), journal.Entry)
    return [msgspec.convert(entry.details, Alert) for entry in entries]

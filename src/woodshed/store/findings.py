"""Findings. One that the latest diagnosis did not find is kept, so its id and status live on."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Table,
    Text,
    false,
    or_,
    select,
    true,
)

from woodshed.core.findings import Finding, ranked
from woodshed.core.projects import Scope, in_scope
from woodshed.core.records import Record, parse_time
from woodshed.core.remarks import amended, merged
from woodshed.store import remarks, schema
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, upsert

table = Table(
    "findings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("current", Boolean, nullable=False),
    Column("closed_at", Text),
    body_column(),
)


class Stored(Record, frozen=True, kw_only=True):
    finding: Finding
    current: bool = True
    closed_at: datetime | None = None
    """When it was dismissed or resolved."""


def put(db: Connection, stored: Sequence[Stored]) -> None:
    rows = [
        {
            "id": each.finding.id,
            "current": each.current,
            "closed_at": timestamp(each.closed_at),
            "body": encode(each.finding),
        }
        for each in stored
    ]
    upsert(db, table, rows)


def everything(db: Connection, scope: Scope = None) -> dict[str, Stored]:
    """All that may be of the scope, and all that were closed."""
    query = select(table).where(_may_be_of(scope) | table.c.closed_at.is_not(None))
    return {
        row.id: Stored(
            finding=msgspec.json.decode(row.body, type=Finding),
            current=row.current,
            closed_at=parse_time(row.closed_at),
        )
        for row in db.execute(query)
    }


def current(db: Connection, scope: Scope = None) -> list[Finding]:
    """Ranked, whatever their status, and as readers have left them."""
    found = load(db, select(table.c.body).where(table.c.current, _may_be_of(scope)), Finding)
    found = merged(found, remarks.on_findings(db))
    return ranked(finding for finding in found if in_scope(finding.projects, scope))


def _may_be_of(scope: Scope) -> ColumnElement[bool]:
    """Saves decoding the findings of other projects."""
    if scope is None:
        return true()
    return or_(false(), *(table.c.body.contains(encode(each), autoescape=True) for each in scope))


def get(db: Connection, finding_id: str) -> Finding | None:
    found = load(db, select(table.c.body).where(table.c.id == finding_id), Finding)
    return found[0] if found else None


def find(db: Connection, prefix: str) -> Finding:
    found = schema.find(db, table, prefix, Finding, "finding")
    return amended([found], remarks.on_findings(db))[0]

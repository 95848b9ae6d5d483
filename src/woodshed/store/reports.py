"""The reports of the latest maintenance passes."""

from sqlalchemy import Column, Connection, Table, Text, func, select

from woodshed.core.reports import Report
from woodshed.store import journal
from woodshed.store.schema import Serial, body_column, encode, load, metadata, timestamp

KEPT = 100

table = Table(
    "reports",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("at", Text, nullable=False),
    body_column(),
)


def add(db: Connection, report: Report, actor: str) -> None:
    db.execute(table.insert(), {"at": timestamp(report.generated_at), "body": encode(report)})
    number = db.execute(select(func.max(table.c.number))).scalar_one()
    db.execute(table.delete().where(table.c.number <= number - KEPT))
    journal.add(db, actor, "report.saved", str(number))


def latest(db: Connection, limit: int = KEPT) -> list[Report]:
    return load(db, select(table.c.body).order_by(table.c.number.desc()).limit(limit), Report)

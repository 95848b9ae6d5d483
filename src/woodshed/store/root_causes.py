"""Root causes that have been worked out: one for each failure and each rule set or model."""

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.core.projects import Scope
from woodshed.core.root_causes import RootCause
from woodshed.store import journal
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, upsert, within

table = Table(
    "root_causes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("at", Text, nullable=False),
    body_column(),
)


def put(db: Connection, cause: RootCause, actor: str) -> None:
    row = {"id": cause.id, "project": cause.project, "at": timestamp(cause.at)}
    upsert(db, table, [row | {"body": encode(cause)}])
    journal.add(db, actor, "run.explained", cause.run, by=cause.by, culprit=cause.culprit_event)


def everything(db: Connection, scope: Scope = None) -> list[RootCause]:
    """Oldest first."""
    query = select(table.c.body).where(within(table.c.project, scope))
    return load(db, query.order_by(table.c.at), RootCause)

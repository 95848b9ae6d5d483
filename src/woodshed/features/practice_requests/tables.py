"""What agents have asked to practise."""

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.core.projects import Scope
from woodshed.features.practice_requests.records import PracticeRequest
from woodshed.store import journal
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, upsert, within

table = Table(
    "practice_requests",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    body_column(),
)


def put(db: Connection, request: PracticeRequest, actor: str, verb: str) -> None:
    """Saves a request and journals `practice_request.<verb>`."""
    row = {"project": request.project, "created_at": timestamp(request.created_at)}
    upsert(db, table, [{"id": request.id, **row, "body": encode(request)}])
    journal.add(db, actor, f"practice_request.{verb}", request.id, goal=request.goal)


def everything(db: Connection, scope: Scope = None) -> list[PracticeRequest]:
    """Oldest first."""
    query = select(table.c.body).where(within(table.c.project, scope))
    return load(db, query.order_by(table.c.created_at, table.c.id), PracticeRequest)

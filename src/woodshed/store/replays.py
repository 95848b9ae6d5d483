"""What the regression harness found each time. The golden metrics are among them."""

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.core.regression import Replay
from woodshed.store import journal
from woodshed.store.schema import body_column, encode, load, metadata, timestamp

table = Table(
    "replays",
    metadata,
    Column("id", Text, primary_key=True),
    Column("profile", Text, nullable=False),
    Column("at", Text, nullable=False),
    body_column(),
)


def add(db: Connection, replay: Replay, actor: str) -> None:
    row = {"id": replay.id, "profile": replay.profile, "at": timestamp(replay.at)}
    db.execute(table.insert(), row | {"body": encode(replay)})
    details = {"profile": replay.profile, "proposal": replay.proposal, "checks": replay.checks}
    journal.add(db, actor, "replay.ended", replay.id, **details)


def of_profile(db: Connection, name: str) -> list[Replay]:
    """Oldest first."""
    query = select(table.c.body).where(table.c.profile == name)
    return load(db, query.order_by(table.c.at, table.c.id), Replay)


def last_of(db: Connection, proposal_id: str) -> Replay | None:
    newest_first = load(db, select(table.c.body).order_by(table.c.at.desc()), Replay)
    return next((each for each in newest_first if each.proposal == proposal_id), None)

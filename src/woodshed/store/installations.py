"""Where each proposal was written. The row comes before the files, and goes after them."""

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.core.placements import Placement
from woodshed.core.records import Record
from woodshed.store.schema import body_column, encode, load, metadata, upsert

table = Table("installations", metadata, Column("proposal", Text, primary_key=True), body_column())


class Installation(Record, frozen=True, kw_only=True):
    proposal: str
    profile: str
    root: str | None
    added: tuple[Placement, ...]
    removed: tuple[Placement, ...]


def put(db: Connection, installation: Installation) -> None:
    upsert(db, table, [{"proposal": installation.proposal, "body": encode(installation)}])


def get(db: Connection, proposal_id: str) -> Installation | None:
    found = load(db, select(table.c.body).where(table.c.proposal == proposal_id), Installation)
    return found[0] if found else None


def everything(db: Connection) -> list[Installation]:
    return load(db, select(table.c.body), Installation)


def delete(db: Connection, proposal_id: str) -> None:
    db.execute(table.delete().where(table.c.proposal == proposal_id))

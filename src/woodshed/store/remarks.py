"""What readers have handed in."""

from collections.abc import Iterable
from typing import TypeVar

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.core.projects import Scope
from woodshed.core.remarks import Claim, Dispute, Remark, Rewording
from woodshed.store import journal
from woodshed.store.schema import body_column, encode, load, metadata, upsert, within

Kind = TypeVar("Kind", bound=Remark)

table = Table(
    "remarks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("kind", Text, nullable=False),
    body_column(),
)


def put(db: Connection, remark: Remark) -> None:
    kind = remark.__struct_config__.tag
    row = {"id": remark.id, "project": remark.project, "kind": kind, "body": encode(remark)}
    upsert(db, table, [row])
    journal.add(db, remark.reader, f"{kind}.recorded", remark.id)


def delete(db: Connection, ids: Iterable[str], actor: str) -> None:
    for key in ids:
        db.execute(table.delete().where(table.c.id == key))
        journal.add(db, actor, "remark.withdrawn", key)


def of_kind(db: Connection, kind: type[Kind], scope: Scope = None) -> list[Kind]:
    query = select(table.c.body).where(table.c.kind == kind.__struct_config__.tag)
    return load(db, query.where(within(table.c.project, scope)).order_by(table.c.id), kind)


def on_findings(db: Connection) -> list[Remark]:
    return [*of_kind(db, Claim), *of_kind(db, Dispute), *of_kind(db, Rewording)]

"""What each part of the diagnosis was last drawn from, so that only changed parts are redrawn."""

from collections.abc import Mapping, Sequence

import msgspec
from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.core.records import Record
from woodshed.core.reports import Totals
from woodshed.store.schema import body_column, chunks, encode, metadata, upsert

table = Table(
    "diagnoses",
    metadata,
    Column("part", Text, primary_key=True, doc="A project, or a detector that spans projects."),
    body_column(),
)


class Diagnosis(Record, frozen=True, kw_only=True):
    runs: str
    """Changes whenever one of its runs has come, grown, moved or been judged anew."""
    rules: str
    """Changes with the detectors and their settings."""
    checkout: str | None = None
    failed: dict[str, str] = msgspec.field(default_factory=dict)
    totals: Totals | None = None


def everything(db: Connection) -> dict[str, Diagnosis]:
    decode = msgspec.json.Decoder(Diagnosis).decode
    return {part: decode(body) for part, body in db.execute(select(table))}


def put(db: Connection, drawn: Mapping[str, Diagnosis]) -> None:
    upsert(db, table, [{"part": part, "body": encode(each)} for part, each in drawn.items()])


def remove(db: Connection, parts: Sequence[str]) -> None:
    for chunk in chunks(parts):
        db.execute(table.delete().where(table.c.part.in_(chunk)))

"""How far each transcript has been read. Paths belong to a host, since teams share a store."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict
from sqlalchemy import Column, Connection, Integer, LargeBinary, Table, Text, select

from woodshed.core.records import Record
from woodshed.core.sources import EDITION
from woodshed.store.schema import chunks, metadata, upsert

table = Table(
    "transcripts",
    metadata,
    Column("host", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("source", Text),
    Column("stamp", Text),
    Column("cursor", LargeBinary),
    Column("edition", Integer, nullable=False, server_default="0"),
)
_CURRENT = table.c.edition >= EDITION


class Bookmark(Record, frozen=True, kw_only=True):
    source: str | None = None
    stamp: str | None = None
    """The file's size and time when it was read to its end."""
    cursor: bytes | None = None


def stamps(db: Connection, host: str) -> dict[str, str | None]:
    query = select(table.c.path, table.c.stamp).where(table.c.host == host, _CURRENT)
    return {path: stamp for path, stamp in db.execute(query)}


def bookmarks(db: Connection, host: str, paths: Sequence[str]) -> dict[str, Bookmark]:
    query = select(table).where(table.c.host == host, _CURRENT)
    return {
        row.path: Bookmark(source=row.source, stamp=row.stamp, cursor=row.cursor)
        for chunk in chunks(paths)
        for row in db.execute(query.where(table.c.path.in_(chunk)))
    }


def put(db: Connection, host: str, marks: Mapping[str, Bookmark]) -> None:
    common = {"host": host, "edition": EDITION}
    upsert(db, table, [{"path": path, **common, **asdict(marks[path])} for path in marks])

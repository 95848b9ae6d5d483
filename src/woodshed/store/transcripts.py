"""How far each transcript has been read. Paths belong to a host, since teams share a store."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict
from sqlalchemy import Column, Connection, LargeBinary, Table, Text, select

from woodshed.core.records import Record
from woodshed.store.schema import chunks, metadata, upsert

table = Table(
    "transcripts",
    metadata,
    Column("host", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("source", Text),
    Column("stamp", Text),
    Column("cursor", LargeBinary),
)


class Bookmark(Record, frozen=True, kw_only=True):
    source: str | None = None
    stamp: str | None = None
    """The file's size and time when it was read to its end."""
    cursor: bytes | None = None


def stamps(db: Connection, host: str) -> dict[str, str | None]:
    query = select(table.c.path, table.c.stamp).where(table.c.host == host)
    return {path: stamp for path, stamp in db.execute(query)}


def bookmarks(db: Connection, host: str, paths: Sequence[str]) -> dict[str, Bookmark]:
    return {
        row.path: Bookmark(source=row.source, stamp=row.stamp, cursor=row.cursor)
        for chunk in chunks(paths)
        for row in db.execute(select(table).where(table.c.host == host, table.c.path.in_(chunk)))
    }


def put(db: Connection, host: str, marks: Mapping[str, Bookmark]) -> None:
    upsert(db, table, [{"host": host, "path": path, **asdict(marks[path])} for path in marks])

"""How far each transcript has been read. Paths belong to a host, since teams share a store."""

from sqlalchemy import Column, Connection, LargeBinary, Table, Text, select

from woodshed.core.records import Record
from woodshed.store.schema import metadata, upsert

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


def bookmark(db: Connection, host: str, path: str) -> Bookmark:
    row = db.execute(select(table).where(table.c.host == host, table.c.path == path)).first()
    return Bookmark(source=row.source, stamp=row.stamp, cursor=row.cursor) if row else Bookmark()


def put(db: Connection, host: str, path: str, mark: Bookmark) -> None:
    row = {"source": mark.source, "stamp": mark.stamp, "cursor": mark.cursor}
    upsert(db, table, [{"host": host, "path": path, **row}])

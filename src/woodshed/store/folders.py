"""Each folder's project, remembered because checkouts get deleted."""

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.store.schema import metadata, upsert

table = Table(
    "folders",
    metadata,
    Column("host", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("project", Text, nullable=False),
)


def projects(db: Connection, host: str) -> dict[str, str]:
    query = select(table.c.path, table.c.project).where(table.c.host == host)
    return {path: project for path, project in db.execute(query)}


def put(db: Connection, host: str, path: str, project: str) -> None:
    upsert(db, table, [{"host": host, "path": path, "project": project}])

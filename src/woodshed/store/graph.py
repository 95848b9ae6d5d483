"""The indexed source files of each project, and the tools that have joined its graph."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, Integer, Table, Text, func, select

from woodshed.core.graph import CodeFile, ToolEntry
from woodshed.store import journal
from woodshed.store.schema import body_column, chunks, encode, load, metadata, upsert

files = Table(
    "code_files",
    metadata,
    Column("project", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("stamp", Text, nullable=False, doc="Changes when the file or its last commit does."),
    Column("skipped", Text),
    Column("lines", Integer, nullable=False),
    Column("definitions", Integer, nullable=False),
    Column("imports", Integer, nullable=False),
    body_column(),
)

tools = Table(
    "graph_tools",
    metadata,
    Column("project", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    body_column(),
)


def stamps(db: Connection, project: str) -> dict[str, str]:
    query = select(files.c.path, files.c.stamp).where(files.c.project == project)
    return {path: stamp for path, stamp in db.execute(query)}


def put_files(db: Connection, project: str, stamped: Sequence[tuple[CodeFile, str]]) -> None:
    rows = [
        {
            "project": project,
            "path": file.path,
            "stamp": stamp,
            "skipped": file.skipped and file.skipped.value,
            "lines": file.lines,
            "definitions": len(file.definitions),
            "imports": len(file.imports),
            "body": encode(file),
        }
        for file, stamp in stamped
    ]
    upsert(db, files, rows)


def remove_files(db: Connection, project: str, paths: Sequence[str]) -> None:
    for chunk in chunks(paths):
        db.execute(files.delete().where(files.c.project == project, files.c.path.in_(chunk)))


def files_of(db: Connection, project: str) -> dict[str, CodeFile]:
    query = select(files.c.body).where(files.c.project == project).order_by(files.c.path)
    return {file.path: file for file in load(db, query, CodeFile)}


def totals(db: Connection, project: str) -> dict[str | None, tuple[int, ...]]:
    """Files, lines, definitions and imports, by the reason for skipping them or None."""
    sums = [func.sum(files.c[name]) for name in ("lines", "definitions", "imports")]
    query = select(files.c.skipped, func.count(), *sums).where(files.c.project == project)
    return {row[0]: tuple(map(int, row[1:])) for row in db.execute(query.group_by(files.c.skipped))}


def put_tool(db: Connection, project: str, tool: ToolEntry, actor: str) -> None:
    upsert(db, tools, [{"project": project, "name": tool.name, "body": encode(tool)}])
    journal.add(db, actor, "graph.tool_added", tool.name, project=project)


def remove_tool(db: Connection, project: str, name: str, actor: str) -> None:
    db.execute(tools.delete().where(tools.c.project == project, tools.c.name == name))
    journal.add(db, actor, "graph.tool_removed", name, project=project)


def tools_of(db: Connection, projects: Sequence[str]) -> list[ToolEntry]:
    query = select(tools.c.body).where(tools.c.project.in_(projects)).order_by(tools.c.name)
    return load(db, query, ToolEntry)

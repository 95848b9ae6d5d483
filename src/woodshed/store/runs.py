"""Runs. `revision` grows with a run's events, which tells later stages what to look at again."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    false,
    func,
    or_,
    select,
    true,
)

from woodshed.core.callers import thread_id_of
from woodshed.core.projects import Scope
from woodshed.core.runs import Run
from woodshed.core.runs import run_id as id_of
from woodshed.store import schema
from woodshed.store.schema import body_column, chunks, encode, load, metadata, timestamp, within

table = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("origin", Text, nullable=False, doc="The project before any `--project` name."),
    Column("root", Text, nullable=False),
    Column("transcript", Text),
    Column("ended_at", Text),
    Column("practice", Boolean, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("summarised", Integer, nullable=False, doc="The revision that `body` sums up."),
    body_column(),
    Column("checksum", BigInteger, nullable=False, server_default="0", doc="Of `body`."),
    Index("runs_state", "project", "practice", "revision", "summarised", "checksum", "root", "id"),
    Index("runs_project", "project", "ended_at"),
    Index("runs_origin", "origin"),
)

_CLIENTS = ("amp", "claude-code", "codex", "gemini", "opencode")
_NEWEST_FIRST = (table.c.ended_at.desc().nulls_last(), table.c.id)
# Built once: building a statement takes longer than running it.
_ONE = select(table).where(table.c.id == bindparam("key"))
_NEXT_PROJECT = (
    select(table.c.project)
    .where(table.c.project > bindparam("after"), table.c.practice != true())
    .order_by(table.c.project)
    .limit(1)
)
_INSERT = table.insert()
_UPDATE = table.update().where(table.c.id == bindparam("key"))


def add(db: Connection, run: Run, summarised: bool) -> None:
    counters = {"revision": 1, "summarised": int(summarised), "origin": run.project}
    db.execute(_INSERT, _row(run) | counters)


def grow(db: Connection, run: Run) -> None:
    """Records that a run has new events. What is already known of it is kept."""
    row = db.execute(_ONE, {"key": run.id}).first()
    if row is None:
        add(db, run, summarised=False)
        return
    known = msgspec.json.decode(row.body, type=Run)
    merged = replace(
        known,
        folder=known.folder or run.folder,
        remote=known.remote or run.remote,
        parent=known.parent or run.parent,
        transcript=run.transcript or known.transcript,
        url=known.url or run.url,
        context=known.context | run.context,
    )
    _update(db, merged, revision=row.revision + 1)


def unsummarised(db: Connection) -> list[str]:
    return list(db.scalars(select(table.c.id).where(table.c.summarised != table.c.revision)))


def put_summary(db: Connection, run: Run, revision: int) -> None:
    _update(db, run, summarised=revision)


def get(db: Connection, run_id: str) -> Run | None:
    row = db.execute(_ONE, {"key": run_id}).first()
    return msgspec.json.decode(row.body, type=Run) if row else None


def with_revisions(db: Connection, ids: Sequence[str]) -> list[tuple[Run, int]]:
    query = select(table.c.body, table.c.revision).where(table.c.id.in_(ids))
    return [(msgspec.json.decode(body, type=Run), at) for body, at in db.execute(query)]


def find(db: Connection, prefix: str) -> Run:
    """By the start of its id, or by its thread's id, mention or URL."""
    thread = thread_id_of(prefix)
    named = select(table.c.body).where(table.c.id.in_([id_of(each, thread) for each in _CLIENTS]))
    return next(iter(load(db, named, Run)), None) or schema.find(db, table, prefix, Run, "run")


def field(db: Connection, scope: Scope = None, limit: int | None = None) -> list[Run]:
    """Runs from real work, newest first."""
    query = select(table.c.body).where(~table.c.practice, within(table.c.project, scope))
    return load(db, query.order_by(*_NEWEST_FIRST).limit(limit), Run)


def practice(db: Connection, scope: Scope, limit: int) -> list[Run]:
    """The latest practice runs."""
    query = select(table.c.body).where(table.c.practice, within(table.c.project, scope))
    return load(db, query.order_by(table.c.ended_at.desc().nulls_last()).limit(limit), Run)


def count_field(db: Connection, scope: Scope) -> int:
    """Without subagents' runs."""
    query = select(func.count()).where(~table.c.practice, table.c.id == table.c.root)
    return db.scalar(query.where(within(table.c.project, scope))) or 0


def revisions(db: Connection) -> dict[str, int]:
    query = select(table.c.id, table.c.revision).where(~table.c.practice)
    return {run_id: revision for run_id, revision in db.execute(query)}


def states(db: Connection) -> dict[str, str]:
    """By project. Differs whenever a field run has come, grown, moved or been judged anew."""
    sums = func.count(), func.sum(table.c.revision), func.sum(table.c.checksum)
    query = select(table.c.project, *sums).where(~table.c.practice).group_by(table.c.project)
    return {row[0]: ":".join(map(str, row[1:])) for row in db.execute(query.order_by("project"))}


def ids_in(scope: Scope) -> Select[Any]:
    """Of field runs, as a subquery."""
    return select(table.c.id).where(~table.c.practice, within(table.c.project, scope))


def count_roots(db: Connection, scope: Scope) -> int:
    query = select(func.count(table.c.root.distinct()))
    return db.scalar(query.where(~table.c.practice, within(table.c.project, scope))) or 0


def projects(db: Connection) -> list[str]:
    """Steps along the index from one to the next, since DISTINCT would read every run."""
    found: list[str] = []
    while name := db.scalar(_NEXT_PROJECT, {"after": found[-1] if found else ""}):
        found.append(name)
    return sorted(found)


def projects_at(db: Connection, origin: str) -> list[str]:
    """The projects that the runs of a checkout are filed under, the latest first."""
    # With `practice = false`, SQLite would take that index, and read every field run.
    query = select(table.c.project).where(table.c.origin == origin, table.c.practice != true())
    return list(dict.fromkeys(db.scalars(query.order_by(*_NEWEST_FIRST))))


def read_from(db: Connection, paths: Iterable[str]) -> list[Run]:
    """The runs whose transcript is one of these files, or is in one of these folders."""
    queries = (select(table.c.body).where(each) for each in _under(paths))
    return [run for query in queries for run in load(db, query, Run)]


def projects_read_from(db: Connection, paths: Iterable[str]) -> list[str]:
    queries = (select(table.c.project).where(each).distinct() for each in _under(paths))
    return sorted({project for query in queries for project in db.scalars(query)})


def _under(paths: Iterable[str]) -> Iterator[ColumnElement[bool]]:
    column = table.c.transcript
    for chunk in chunks(list(paths), 100):
        inside = [
            column.startswith(path.rstrip(os.sep) + os.sep, autoescape=True) for path in chunk
        ]
        yield or_(false(), column.in_(chunk), *inside)


def rename(db: Connection, runs: Sequence[Run], project: str) -> None:
    for run in runs:
        _update(db, replace(run, project=project))


def move_origin(db: Connection, old: str, new: str) -> None:
    """For a folder whose remote has come to light. A `--project` name stays."""
    for run in load(db, select(table.c.body).where(table.c.origin == old), Run):
        _update(db, replace(run, project=new) if run.project == old else run, origin=new)


def _row(run: Run) -> dict[str, object]:
    return {
        "id": run.id,
        "project": run.project,
        "root": run.root,
        "transcript": run.transcript,
        "ended_at": timestamp(run.ended_at),
        "practice": run.practice,
        "body": (body := encode(run)),
        "checksum": zlib.crc32(body.encode()),
    }


def _update(db: Connection, run: Run, **columns: object) -> None:
    db.execute(_UPDATE, _row(run) | columns | {"key": run.id})

"""Events. One row for each id, however many files replay it: the first run to report it owns it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    func,
    select,
    text,
)

from woodshed.core.events import Event, ToolCall, completeness
from woodshed.core.projects import Scope
from woodshed.core.reflection import statement_id
from woodshed.core.sources import EDITION
from woodshed.store import feedback, journal, runs
from woodshed.store.schema import Serial, body_column, chunks, encode, metadata, timestamp

_COMMAND_CHARS = 500
_MAX_PACKED = 20_000
_HAS_COMMAND = text("command IS NOT NULL")

table = Table(
    "events",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", Text, nullable=False),
    Column("run", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("at", Text, nullable=False, doc="For order: without a time, that of the event before."),
    Column("command", Text),
    Column("completeness", BigInteger, nullable=False),
    body_column(),
    Column("edition", Integer, nullable=False, server_default="0"),
    Index("events_id", "id", unique=True),
    Index("events_run", "run", "at"),
    Index(
        "events_command",
        "run",
        "at",
        "command",
        sqlite_where=_HAS_COMMAND,
        postgresql_where=_HAS_COMMAND,
    ),
)

_decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
_list_decoder: msgspec.json.Decoder[list[Event]] = msgspec.json.Decoder(list[Event])

Row = tuple[str, str, str, str, str | None, int, str]
"""The columns from `id` to `body`. A plain tuple is the cheapest to send to a process."""

_OF_RUN = (
    select(table.c.body).where(table.c.run == bindparam("run")).order_by(table.c.at, table.c.number)
)
_REPLACE = table.update().where(table.c.id == bindparam("key")).values(edition=EDITION)
_OF_SHORT_RUN = _OF_RUN.limit(_MAX_PACKED + 1)


def distinct(events: Sequence[Event]) -> list[tuple[str, Event]]:
    """The most complete report of each event, with the time that gives it its place in its run."""
    best: dict[str, tuple[datetime | None, Event]] = {}
    last_time: dict[str, datetime | None] = {}
    for event in events:
        at = last_time[event.run] = event.at or last_time.get(event.run)
        rival = best.get(event.id)
        if rival is None or completeness(event) > completeness(rival[1]):
            best[event.id] = at, event
    return [(timestamp(at) or "", event) for at, event in best.values()]


def row_of(at: str, event: Event) -> Row:
    command = event.command if isinstance(event, ToolCall) else None
    command = command[:_COMMAND_CHARS] if command else None
    kind = str(type(event).__struct_config__.tag)
    return event.id, event.run, kind, at, command, completeness(event), encode(event)


def add(db: Connection, rows: Sequence[Row]) -> tuple[set[str], set[str]]:
    """Keeps the most complete report of each event, by the latest edition of the readers.

    Returns the runs that changed, and those that reported an event which was already here.
    """
    known: dict[str, Any] = {}
    for chunk in chunks([row[0] for row in rows]):
        query = "SELECT id, run, kind, at, completeness, edition FROM events WHERE id IN"
        found = db.exec_driver_sql(f"{query} ({_marks(db, len(chunk))})", tuple(chunk))
        known |= {each.id: each for each in found}
    outdated = _outdated(db, [each for each in known.values() if each.edition < EDITION])
    new, better, changed, repeating = [], [], set(), set()
    for row in rows:
        event_id, run_id, kind, _, command, score, body = row
        if (stored := known.get(event_id)) is None:
            new.append(row)
            changed.add(run_id)
            continue
        repeating.add(run_id)
        # Not even a newer reading trades a result for none.
        if score > stored.completeness or (
            event_id in outdated and (score or not stored.completeness)
        ):
            if stored.run != run_id:
                body = encode(replace(_decoder.decode(body), run=stored.run))
            fields = {"kind": kind, "command": command, "completeness": score, "body": body}
            better.append({"key": event_id, **fields})
            changed.add(stored.run)
    if better:
        db.execute(_REPLACE, better)
        said = [each["key"] for each in better if known[str(each["key"])].kind == "message"]
        feedback.remove(db, [statement_id(str(each)) for each in said])
    if new:
        names = ", ".join(table.c.keys()[1:])
        db.exec_driver_sql(f"INSERT INTO events ({names}) VALUES ({_marks(db, 7)}, {EDITION})", new)
    return changed, repeating


def _outdated(db: Connection, older: Sequence[Any]) -> set[str]:
    """Those that a new reading may replace. It must not bring back text that was pruned."""
    cutoffs = select(func.max(journal.table.c.subject))
    pruned = older and db.scalar(cutoffs.where(journal.table.c.action == "data.pruned"))
    return {each.id for each in older if not pruned or each.at >= pruned}


def _marks(db: Connection, count: int) -> str:
    """Events skip SQLAlchemy's handling of parameters, which takes as long as SQLite's work."""
    return ", ".join(["?" if db.dialect.paramstyle == "qmark" else "%s"] * count)


def packed(db: Connection, run_id: str) -> str | None:
    """A run's events, not yet decoded, for `unpack` in another process. None if it is too long."""
    bodies = db.scalars(_OF_SHORT_RUN, {"run": run_id}).all()
    return f"[{','.join(bodies)}]" if len(bodies) <= _MAX_PACKED else None


def unpack(text: str) -> list[Event]:
    return _list_decoder.decode(text)


def of_run(db: Connection, run_id: str) -> Iterator[Event]:
    for bodies in db.scalars(_OF_RUN, {"run": run_id}).partitions(2000):
        yield from map(_decoder.decode, bodies)


def get(db: Connection, event_id: str) -> Event | None:
    body = db.scalar(select(table.c.body).where(table.c.id == event_id))
    return _decoder.decode(body) if body else None


def shell_calls(
    db: Connection, scope: Scope, containing: str, since: datetime | None, limit: int | None
) -> list[ToolCall]:
    """Field calls whose command holds a text, newest first."""
    newest_first = table.c.at.desc(), table.c.number.desc()
    # The index alone answers this, so only the bodies that are wanted are read.
    numbers = (
        select(table.c.number)
        .where(table.c.command.is_not(None), table.c.command.contains(containing, autoescape=True))
        .where(table.c.at > (timestamp(since) or "") if since else table.c.at >= "")
        .where(table.c.run.in_(runs.ids_in(scope)))
        .order_by(*newest_first)
        .limit(limit)
        .correlate(None)
    )
    query = select(table.c.body).where(table.c.number.in_(numbers)).order_by(*newest_first)
    return [call for call in map(_decoder.decode, db.scalars(query)) if isinstance(call, ToolCall)]

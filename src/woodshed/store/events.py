"""Events. One row for each id, however many files replay it: the first run to report it owns it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

import msgspec
from msgspec.structs import replace
from sqlalchemy import BigInteger, Column, Connection, Index, Table, Text, bindparam, select, text

from woodshed.core.events import Event, ToolCall, completeness
from woodshed.core.projects import Scope
from woodshed.store import runs
from woodshed.store.schema import Serial, body_column, chunks, encode, metadata, timestamp, within

_COMMAND_CHARS = 500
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
    Index("events_id", "id", unique=True),
    Index("events_run", "run", "at"),
    Index(
        "events_command",
        "at",
        "command",
        "run",
        sqlite_where=_HAS_COMMAND,
        postgresql_where=_HAS_COMMAND,
    ),
)

_decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


def add(db: Connection, events: Sequence[Event], safe: Callable[[Event], Event]) -> set[str]:
    """Keeps the most complete report of each event. Returns the runs that changed.

    `safe` redacts. It is called here so that replayed events are not redacted for nothing.
    """
    best: dict[str, tuple[int, str, Event]] = {}
    last_time: dict[str, str] = {}
    for event in events:
        at = last_time[event.run] = timestamp(event.at) or last_time.get(event.run, "")
        score = completeness(event)
        if event.id not in best or score > best[event.id][0]:
            best[event.id] = score, at, event
    known = {
        row.id: row
        for chunk in chunks(list(best))
        for row in db.execute(
            select(table.c.id, table.c.run, table.c.completeness).where(table.c.id.in_(chunk))
        )
    }
    new, better = [], []
    for score, at, event in best.values():
        if (row := known.get(event.id)) is None:
            new.append(_row(safe(event), score) | {"id": event.id, "at": at})
        elif score > row.completeness:
            better.append(_row(replace(safe(event), run=row.run), score) | {"event": event.id})
    if new:
        db.execute(table.insert(), new)
    if better:
        db.execute(table.update().where(table.c.id == bindparam("event")), better)
    return {str(row["run"]) for row in new + better}


def of_run(db: Connection, run_id: str) -> Iterator[Event]:
    query = select(table.c.body).where(table.c.run == run_id).order_by(table.c.at, table.c.number)
    for bodies in db.scalars(query).partitions(2000):
        yield from map(_decoder.decode, bodies)


def get(db: Connection, event_id: str) -> Event | None:
    body = db.scalar(select(table.c.body).where(table.c.id == event_id))
    return _decoder.decode(body) if body else None


def shell_calls(
    db: Connection, scope: Scope, containing: str, since: datetime | None, limit: int | None
) -> list[ToolCall]:
    """Field calls whose command holds a text, newest first."""
    query = (
        select(table.c.body)
        .where(table.c.command.is_not(None), table.c.command.contains(containing, autoescape=True))
        .where(table.c.at > (timestamp(since) or "") if since else table.c.at >= "")
        .where(
            select(runs.table.c.id)
            .where(runs.table.c.id == table.c.run, ~runs.table.c.practice)
            .where(within(runs.table.c.project, scope))
            .exists()
        )
        .order_by(table.c.at.desc())
        .limit(limit)
    )
    return [call for call in map(_decoder.decode, db.scalars(query)) if isinstance(call, ToolCall)]


def _row(event: Event, score: int) -> dict[str, object]:
    command = event.command if isinstance(event, ToolCall) else None
    return {
        "run": event.run,
        "kind": event.__struct_config__.tag,
        "command": command[:_COMMAND_CHARS] if command else None,
        "completeness": score,
        "body": encode(event),
    }

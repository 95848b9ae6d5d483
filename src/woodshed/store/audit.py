"""Reads the journal and the agents' actions as one log, newest first."""

import heapq
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import msgspec
from sqlalchemy import Connection, select

from woodshed.core.audit import READING, LogEntry, LogQuery, entry_of, touched
from woodshed.core.events import Event
from woodshed.core.projects import Scope
from woodshed.store import events, journal, proposals, runs
from woodshed.store.schema import chunks, encode, timestamp, within

_UNDATED = datetime.min.replace(tzinfo=UTC)
_FAILED_VERBS = (".abandoned", ".failed", ".failure", ".timeout")


def entries(
    db: Connection, scope: Scope, query: LogQuery, others: Iterable[LogEntry]
) -> Iterator[LogEntry]:
    """`others` are kept outside the store, and come newest first."""
    streams = [iter(others), _journalled(db, scope, query)]
    if not query.fixes:
        streams.append(_actions(db, scope, query))
    merged = heapq.merge(*streams, key=lambda entry: entry.at or _UNDATED, reverse=True)
    return filter(query.matches, merged)


def _journalled(db: Connection, scope: Scope, query: LogQuery) -> Iterator[LogEntry]:
    table = journal.table
    rows = select(table.c.body).where(table.c.at >= (timestamp(query.since) or ""))
    if not query.action:
        rows = rows.where(table.c.action != READING)
    titles = {each.id: each.title for each in proposals.everything(db, scope)}
    for body in db.scalars(rows.order_by(table.c.at.desc(), table.c.number.desc())):
        entry = msgspec.json.decode(body, type=journal.Entry)
        details = dict(entry.details)
        if entry.action.startswith(("proposal.", "installation.")):
            if entry.subject not in titles:
                continue
            details["title"] = titles[entry.subject]
        elif scope and details.get("project", scope[0]) not in scope:
            continue
        files = details.pop("files") if isinstance(details.get("files"), list) else []
        error = details.get("error")
        verb = ".".join(entry.action.split(".")[:2])  # A third part only names a detector.
        yield LogEntry(
            at=entry.at,
            agent=entry.actor,
            action=entry.action,
            subject=entry.subject,
            success=not (error or verb.endswith(_FAILED_VERBS)),
            error=str(error) if error else None,
            seconds=details.pop("seconds", None),
            files=tuple(
                touched(
                    str(each.get("path")), *map(each.get, ("diff", "sha256_before", "sha256_after"))
                )
                if isinstance(each, dict)
                else touched(str(each))
                for each in files
            ),
            details=details,
        )


def _actions(db: Connection, scope: Scope, query: LogQuery) -> Iterator[LogEntry]:
    table = events.table
    known = {run.id: run for run in runs.field(db, scope)}
    covered = select(runs.table.c.id).where(within(runs.table.c.project, scope))
    # Only the numbers are sorted, and most callers stop after the first few bodies.
    wanted = select(table.c.number).where(
        table.c.kind.in_(("tool_call", "file_change", "note")),
        table.c.at >= (timestamp(query.since) or ""),
        table.c.run.in_(covered.where(~runs.table.c.practice)),
    )
    if query.file:
        name = encode(re.split(r"[/\\]", query.file)[-1])[1:-1]
        wanted = wanted.where(table.c.body.contains(name, autoescape=True))
    newest_first = table.c.at.desc(), table.c.number.desc()
    decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
    for chunk in chunks(db.scalars(wanted.order_by(*newest_first)).all()):
        bodies = select(table.c.body).where(table.c.number.in_(chunk)).order_by(*newest_first)
        for event in map(decoder.decode, db.scalars(bodies).all()):
            if event.run in known and (entry := entry_of(known[event.run], event)):
                yield entry

"""Drops old text that nothing cites. Events stay, so counts hold and nothing is read in again."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Select, Table, bindparam, select

from woodshed.core.audit import READING
from woodshed.core.events import Event, FileChange, Message, ToolCall
from woodshed.core.models import LoggedCall
from woodshed.core.projects import Scope
from woodshed.core.records import Record
from woodshed.core.signatures import signature_of
from woodshed.store import events, journal, model_calls, runs
from woodshed.store.catalogue import tables
from woodshed.store.database import Store
from woodshed.store.schema import chunks, encode, timestamp, within

PRUNED = "[pruned]"

_ID = re.compile(r'"([0-9a-f]{12,16})"')
# These hold what was seen, or are worked out from it. Every other table may cite evidence.
_NOT_CITING = {"events", "feedback", "jobs", "journal", "model_calls", "runs", "scans"}


class Pruned(Record, frozen=True, kw_only=True):
    before: datetime
    events: int
    model_calls: int
    cited: int
    """Old events that keep their text, because they are evidence."""
    characters: int
    hook_files: int = 0
    """Days of what the hooks captured, which the store has by now."""


def prune(store: Store, scope: Scope, before: datetime, user: str, dry_run: bool) -> Pruned:
    """A few hundred rows a transaction, so that hooks and watchers never wait for long."""
    cutoff, calls = timestamp(before), model_calls.table
    with store.read() as db:
        cited = _cited(db)
        old = db.execute(_old_events(scope, cutoff)).all()
        asked = select(calls.c.id).where(calls.c.at < cutoff, within(calls.c.project, scope))
        old_calls = db.scalars(asked).all()
    # A trial's evidence is its practice runs, whole.
    due = [e.id for e in old if e.id not in cited and not (e.practice and e.run in cited)]
    counts, characters = [], 0
    jobs: list[tuple[Table, Any, Any, Callable[[Any], Any]]] = [
        (events.table, due, Event, _bare_event),
        (calls, old_calls, LoggedCall, _bare_call),
    ]
    for table, ids, record, strip in jobs:
        counts.append(0)
        for chunk in chunks(ids):
            with store.read() if dry_run else store.write() as db:
                saved = _strip(db, table, chunk, record, strip, dry_run)
            counts[-1] += len(saved)
            characters += sum(saved)
    if any(counts) and not dry_run:
        with store.write() as db:
            journal.add(db, user, "data.pruned", cutoff or "", events=counts[0], calls=counts[1])
        store.reclaim()
    return Pruned(
        before=before,
        events=counts[0],
        model_calls=counts[1],
        cited=len(old) - len(due),
        characters=characters,
    )


def _cited(db: Connection) -> set[str]:
    citing = (each for each in tables() if each.name not in _NOT_CITING and "body" in each.c)
    bodies = (body for table in citing for body in db.scalars(select(table.c.body)))
    return {found for body in bodies if isinstance(body, str) for found in _ID.findall(body)}


def _old_events(scope: Scope, cutoff: str | None) -> Select[Any]:
    """An event without a time is as old as the last reading of its transcript."""
    table, run, log = events.table, runs.table, journal.table
    read_lately = select(log.c.subject).where(log.c.action == READING, log.c.at >= cutoff)
    return (
        select(table.c.id, table.c.run, run.c.practice)
        .join(run, run.c.id == table.c.run)
        .where(table.c.kind.in_(("message", "tool_call", "file_change")))
        .where(table.c.at < cutoff, within(run.c.project, scope))
        .where(
            (table.c.at != "")
            | (run.c.transcript.is_not(None) & run.c.transcript.not_in(read_lately))
        )
    )


def _strip(
    db: Connection, table: Table, ids: Any, record: Any, strip: Callable[[Any], Any], dry_run: bool
) -> list[int]:
    """The characters saved in each row that changed."""
    decoder, changes, saved = msgspec.json.Decoder(record), [], []
    for row in db.execute(select(table.c.id, table.c.body).where(table.c.id.in_(ids))).all():
        whole = decoder.decode(row.body)
        if (bare := strip(whole)) != whole:
            changes.append({"key": row.id, "body": (body := encode(bare))})
            saved.append(max(0, len(row.body) - len(body)))
    if changes and not dry_run:
        db.execute(table.update().where(table.c.id == bindparam("key")), changes)
    return saved


def _bare_event(event: Event) -> Event:
    if isinstance(event, Message):
        return replace(event, text=PRUNED)
    if isinstance(event, FileChange):
        return replace(event, diff=None)
    return _bare_tool_call(event) if isinstance(event, ToolCall) else event


def _bare_tool_call(call: ToolCall) -> ToolCall:
    """A failure keeps the one line that names it: guards are tested against all history."""
    output = call.output if call.failed else None
    if output and "\n" in output:
        output = signature_of(call).message
    parts = tuple(map(_bare_tool_call, call.parts))
    return replace(call, arguments={}, output=output, parts=parts)


def _bare_call(call: LoggedCall) -> LoggedCall:
    return replace(call, prompt=(), reply=call.reply and replace(call.reply, text=PRUNED))

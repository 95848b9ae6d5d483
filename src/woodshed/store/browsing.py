"""Runs and events a page at a time."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Index, func, select, tuple_

from woodshed.core.events import Event
from woodshed.core.projects import Scope
from woodshed.core.runs import Run
from woodshed.store import events, journal, runs, scans
from woodshed.store.schema import chunks, load, within

_FAILED = 2
"""The completeness of a call that failed."""

_run, _event = runs.table.c, events.table.c

Index("runs_recent", _run.practice, _run.ended_at)


def progress(db: Connection) -> tuple[int | None, ...]:
    """Differs once anything has been written."""
    return tuple(db.scalar(select(func.max(t.c.number))) for t in (journal.table, events.table))


def latest_runs(
    db: Connection, scope: Scope, practice: bool, offset: int = 0, limit: int | None = None
) -> list[Run]:
    query = select(_run.body).where(_run.practice == practice, within(_run.project, scope))
    query = query.order_by(_run.ended_at.desc().nulls_last(), _run.id)
    return load(db, query.offset(offset).limit(limit), Run)


def runs_named(db: Connection, ids: Sequence[str]) -> list[Run]:
    """In the order given."""
    queries = (select(_run.body).where(_run.id.in_(some)) for some in chunks(ids))
    found = {run.id: run for query in queries for run in load(db, query, Run)}
    return [found[each] for each in ids if each in found]


def scanned_runs(db: Connection, detector: str) -> list[str]:
    return list(db.scalars(select(scans.table.c.run).where(scans.table.c.detector == detector)))


def failed_calls(db: Connection, run_id: str) -> list[str]:
    """Their ids, in the order of the timeline."""
    failed = (_event.kind == "tool_call") & (_event.completeness == _FAILED)
    query = select(_event.id).where(_event.run == run_id, failed)
    return list(db.scalars(query.order_by(_event.at, _event.number)))


def timeline(db: Connection, run_id: str, offset: int, limit: int) -> list[Event]:
    query = select(_event.body).where(_told(run_id)).order_by(_event.at, _event.number)
    return events.unpack(f"[{','.join(db.scalars(query.offset(offset).limit(limit)))}]")


def timeline_length(db: Connection, run_id: str) -> int:
    return db.execute(select(func.count()).where(_told(run_id))).scalar_one()


def position(db: Connection, run_id: str, event_id: str) -> int | None:
    """How many events come before it in its run's timeline."""
    own = select(_event.at, _event.number).where(_event.id == event_id, _event.run == run_id)
    if (found := db.execute(own).first()) is None:
        return None
    before = tuple_(_event.at, _event.number) < tuple(found)
    return db.execute(select(func.count()).where(_told(run_id), before)).scalar_one()


def _told(run_id: str) -> ColumnElement[bool]:
    """Model calls hold only counts, which the run sums up."""
    return (_event.run == run_id) & (_event.kind != "model_call")

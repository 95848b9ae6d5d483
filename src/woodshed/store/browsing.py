"""Runs and events a page at a time. No query here reads more as history grows."""

from sqlalchemy import ColumnElement, Connection, Index, func, select, tuple_

from woodshed.core.events import Event
from woodshed.core.projects import Scope
from woodshed.core.runs import Run
from woodshed.store import events, journal, runs
from woodshed.store.schema import load, within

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

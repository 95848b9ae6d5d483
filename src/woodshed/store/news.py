"""What has happened lately, as jobs and triggers ask for it.

The journal is the stream of events. Writers take turns, so its numbers are in commit order.
"""

import msgspec
from sqlalchemy import Connection, func, select

from woodshed.core.jobs import Notice
from woodshed.core.projects import Scope
from woodshed.core.runs import Run
from woodshed.store import journal, runs
from woodshed.store.schema import load, within

_NOTICE = "notice.sent"
_columns = journal.table.c


def last_number(db: Connection) -> int:
    return db.scalar(select(func.max(_columns.number))) or 0


def after(db: Connection, number: int, limit: int) -> list[tuple[int, journal.Entry]]:
    query = select(_columns.number, _columns.body).where(_columns.number > number)
    rows = db.execute(query.order_by(_columns.number).limit(limit))
    return [(row.number, msgspec.json.decode(row.body, type=journal.Entry)) for row in rows]


def field_runs(db: Connection, scope: Scope) -> int:
    columns = runs.table.c
    query = select(func.count()).where(~columns.practice, columns.id == columns.root)
    return db.scalar(query.where(within(columns.project, scope))) or 0


def practice_runs(db: Connection, scope: Scope, limit: int) -> list[Run]:
    """The latest."""
    columns = runs.table.c
    query = select(columns.body).where(columns.practice, within(columns.project, scope))
    return load(db, query.order_by(columns.ended_at.desc().nulls_last()).limit(limit), Run)


def add_notice(db: Connection, notice: Notice, actor: str) -> None:
    # One subject for all, so that the journal's index finds them.
    journal.add(db, actor, _NOTICE, _NOTICE, notice=notice, project=notice.project)


def notices(db: Connection, scope: Scope, limit: int) -> list[Notice]:
    """Newest first."""
    query = select(_columns.body).where(_columns.subject == _NOTICE)
    entries = load(db, query.order_by(_columns.number.desc()).limit(20 * limit), journal.Entry)
    found = (msgspec.convert(entry.details["notice"], Notice) for entry in entries)
    return [each for each in found if scope is None or each.project in scope][:limit]

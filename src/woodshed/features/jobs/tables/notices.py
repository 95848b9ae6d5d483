"""Notices. They are entries in the journal, with no table of their own."""

import msgspec
from sqlalchemy import Connection, select

from woodshed.core.projects import Scope
from woodshed.features.jobs.records import Notice
from woodshed.store import journal
from woodshed.store.schema import load

_NOTICE = "notice.sent"
_columns = journal.table.c


def add(db: Connection, notice: Notice, actor: str) -> None:
    # One subject for all, so that the journal's index finds them.
    journal.add(db, actor, _NOTICE, _NOTICE, notice=notice, project=notice.project)


def latest(db: Connection, scope: Scope, limit: int) -> list[Notice]:
    """Newest first."""
    query = select(_columns.body).where(_columns.subject == _NOTICE)
    entries = load(db, query.order_by(_columns.number.desc()).limit(20 * limit), journal.Entry)
    found = (msgspec.convert(entry.details["notice"], Notice) for entry in entries)
    return [each for each in found if scope is None or each.project in scope][:limit]

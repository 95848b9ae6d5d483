"""Judgements of runs, events and findings."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, Index, Table, Text, select

from woodshed.core.runs import Feedback
from woodshed.store.schema import body_column, chunks, encode, load, metadata, timestamp, upsert

table = Table(
    "feedback",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run", Text),
    Column("finding", Text),
    Column("at", Text),
    body_column(),
    Index("feedback_run", "run"),
)


def put(db: Connection, feedback: Sequence[Feedback]) -> None:
    rows = [
        {
            "id": each.id,
            "run": each.run,
            "finding": each.finding,
            "at": timestamp(each.at),
            "body": encode(each),
        }
        for each in feedback
    ]
    upsert(db, table, rows)


def remove(db: Connection, ids: Sequence[str]) -> None:
    for chunk in chunks(ids):
        db.execute(table.delete().where(table.c.id.in_(chunk)))


def order(feedback: Feedback) -> tuple[str, str]:
    """The key that `of_run` sorts by."""
    return timestamp(feedback.at) or "", feedback.id


def of_run(db: Connection, run_id: str) -> list[Feedback]:
    return of_runs(db, [run_id])


def of_runs(db: Connection, run_ids: Sequence[str]) -> list[Feedback]:
    query = select(table.c.body).where(table.c.run.in_(run_ids))
    return load(db, query.order_by(table.c.at.nulls_first(), table.c.id), Feedback)

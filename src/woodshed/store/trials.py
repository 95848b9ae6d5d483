"""Trials, each with its plan and every result so far."""

from sqlalchemy import Column, Connection, Index, Table, Text, select

from woodshed.core.projects import Scope
from woodshed.core.trials import Trial
from woodshed.store import journal, schema
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, upsert, within

table = Table(
    "trials",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("proposal", Text),
    Column("created_at", Text, nullable=False),
    body_column(),
    Index("trials_subject", "subject"),
)

_OLDEST_FIRST = select(table.c.body).order_by(table.c.created_at, table.c.id)


def put(db: Connection, trial: Trial, actor: str, verb: str, **details: object) -> None:
    """Saves a trial and journals `trial.<verb>`."""
    row = {"id": trial.id, "project": trial.project, "subject": trial.subject}
    more = {"proposal": trial.proposal, "created_at": timestamp(trial.created_at)}
    upsert(db, table, [{**row, **more, "body": encode(trial)}])
    journal.add(db, actor, f"trial.{verb}", trial.id, **details)


def everything(db: Connection, scope: Scope = None) -> list[Trial]:
    return load(db, _OLDEST_FIRST.where(within(table.c.project, scope)), Trial)


def of_subject(db: Connection, subject: str) -> list[Trial]:
    return load(db, _OLDEST_FIRST.where(table.c.subject == subject), Trial)


def of_proposal(db: Connection, proposal_id: str) -> list[Trial]:
    return load(db, _OLDEST_FIRST.where(table.c.proposal == proposal_id), Trial)


def find(db: Connection, prefix: str) -> Trial:
    return schema.find(db, table, prefix, Trial, "trial")

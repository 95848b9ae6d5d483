"""Jobs: what was asked, what it spent and how it ended. DBOS decides who runs which, and when."""

from collections.abc import Sequence
from datetime import date, datetime

import msgspec
from sqlalchemy import BigInteger, Boolean, Column, Connection, Index, Integer, Table, Text, select
from sqlalchemy.sql import func

from woodshed.core.projects import Scope
from woodshed.features.jobs.records import OPEN, Job, JobStatus, Spent
from woodshed.store import journal, schema
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, upsert, within

table = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("queue", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("sameness", Text, nullable=False, doc="Equal for jobs that ask for the same."),
    Column("handed", Boolean, nullable=False, doc="Whether DBOS has been told of it."),
    body_column(),
    Index("jobs_handed", "handed", "priority", "created_at"),
    Index("jobs_sameness", "sameness", "status"),
    Index("jobs_status", "status", "created_at"),
)
spending = Table(
    "spending",
    metadata,
    Column("day", Text, primary_key=True),
    Column("project", Text, primary_key=True),
    Column("runs", BigInteger, nullable=False),
    Column("tokens", BigInteger, nullable=False),
)


def add(db: Connection, job: Job, sameness: str) -> None:
    row = {"id": job.id, "project": job.project, "queue": job.queue, "status": job.status}
    order = {"priority": job.priority, "created_at": timestamp(job.created_at), "handed": False}
    db.execute(table.insert(), {**row, **order, "sameness": sameness, "body": encode(job)})
    _record(db, job, job.user, "queued")


def put(db: Connection, job: Job, actor: str, verb: str | None) -> None:
    """Saves a job and journals `job.<verb>`. One that is queued again is handed over again."""
    handed = job.status is not JobStatus.QUEUED
    values = {"status": job.status, "handed": handed, "body": encode(job)}
    db.execute(table.update().where(table.c.id == job.id).values(values))
    if verb:
        _record(db, job, actor, verb)


def _record(db: Connection, job: Job, actor: str, verb: str) -> None:
    about = {"kind": job.kind, "project": job.project, "trigger": job.trigger}
    journal.add(db, actor, f"job.{verb}", job.id, **about)


def get(db: Connection, job_id: str) -> Job | None:
    return next(iter(load(db, select(table.c.body).where(table.c.id == job_id), Job)), None)


def find(db: Connection, prefix: str) -> Job:
    return schema.find(db, table, prefix, Job, "job")


def same(db: Connection, sameness: str, among: Sequence[JobStatus]) -> Job | None:
    query = select(table.c.body).where(table.c.sameness == sameness, table.c.status.in_(among))
    return next(iter(load(db, query.limit(1), Job)), None)


def latest(db: Connection, scope: Scope, status: JobStatus | None, limit: int | None) -> list[Job]:
    query = select(table.c.body).where(within(table.c.project, scope))
    if status:
        query = query.where(table.c.status == status)
    return load(db, query.order_by(table.c.created_at.desc(), table.c.id).limit(limit), Job)


def counts(db: Connection, scope: Scope) -> dict[JobStatus, int]:
    query = select(table.c.status, func.count()).where(within(table.c.project, scope))
    found = {status: number for status, number in db.execute(query.group_by(table.c.status))}
    return {status: found.get(status, 0) for status in JobStatus}


def to_hand_over(db: Connection, limit: int) -> list[Job]:
    query = select(table.c.body).where(~table.c.handed)
    return load(db, query.order_by(table.c.priority, table.c.created_at).limit(limit), Job)


def mark_handed(db: Connection, handed: Sequence[Job]) -> None:
    """A job that has changed since it was read may need handing over again, and is left."""
    for job in handed:
        if get(db, job.id) == job:
            db.execute(table.update().where(table.c.id == job.id).values(handed=True))


def handed(db: Connection) -> list[Job]:
    """The open ones that DBOS should know of."""
    return load(db, select(table.c.body).where(table.c.status.in_(OPEN), table.c.handed), Job)


def any_due(db: Connection, queues: Sequence[str], by: datetime) -> bool:
    """Whether these queues hold a job that is running, or can start by then."""
    query = select(table.c.body).where(table.c.status.in_(OPEN), table.c.queue.in_(queues))
    with db.scalars(query.execution_options(yield_per=20)) as bodies:
        found = (msgspec.json.decode(body, type=Job) for body in bodies)
        return any(job.not_before is None or job.not_before <= by for job in found)


def spent_on(db: Connection, day: date, scope: Scope) -> Spent:
    query = select(spending).where(spending.c.day == day.isoformat())
    rows = db.execute(query.where(within(spending.c.project, scope))).all()
    return Spent(runs=sum(row.runs for row in rows), tokens=sum(row.tokens for row in rows))


def spend(db: Connection, day: date, project: str, more: Spent) -> None:
    before = spent_on(db, day, (project,))
    sums = {"runs": before.runs + more.runs, "tokens": before.tokens + more.tokens}
    upsert(db, spending, [{"day": day.isoformat(), "project": project, **sums}])

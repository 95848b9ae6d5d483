"""One try at a job: take it, do it, and record how it went.

Work can be done twice, when a worker is wrongly taken for dead. A result is written only once:
in a transaction, and by the latest try alone.
"""

from datetime import datetime, timedelta

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.agents import UsageLimitError
from woodshed.core.errors import StoreError, WoodshedError
from woodshed.core.records import Record, now
from woodshed.core.text import excerpt, one_line
from woodshed.features.jobs.kinds import LaterError
from woodshed.features.jobs.meter import DaySpentError, still_held
from woodshed.features.jobs.notices import notify
from woodshed.features.jobs.records import Job, JobStatus, Result
from woodshed.features.jobs.tables import jobs
from woodshed.store import key_values
from woodshed.store.database import Transaction

MAX_SETBACKS = 10
"""Or a job that kills its worker would kill them all, for ever."""
_PAUSE_SECONDS = 900
"""Where a provider does not say when its limit lifts."""


class Report(Record, frozen=True, kw_only=True):
    status: JobStatus
    result: Result
    until: datetime | None = None
    setback: bool = False
    day_spent: bool = False
    trace: str | None = None


def failure(why: str, trace: str | None = None) -> Report:
    return Report(status=JobStatus.FAILED, result=Result(summary=why), trace=trace)


def interruption(why: str, *, setback: bool = True) -> Report:
    until = now() + timedelta(seconds=2) if setback else None
    return Report(status=JobStatus.QUEUED, result=Result(summary=why), until=until, setback=setback)


def take(context: Context, job_id: str, round: int, worker: str) -> Job | None:
    """None if there is nothing left to do in this round."""
    with context.store.write() as db:
        job = jobs.get(db, job_id)
        if job is None or not job.open or job.round != round:
            return None
        orphaned = job.status is JobStatus.RUNNING
        job = replace(
            job,
            status=JobStatus.RUNNING,
            tries=job.tries + 1,
            setbacks=job.setbacks + orphaned,
            note=f"The worker {job.worker} was lost." if orphaned else job.note,
            worker=worker,
            started_at=now(),
            not_before=None,
        )
        jobs.put(db, job, context.machine.user, "resumed" if job.tries > 1 else "begun")
    return job


def cut_short(error: WoodshedError) -> Report:
    if isinstance(error, UsageLimitError):
        pause = timedelta(seconds=error.retry_after or _PAUSE_SECONDS)
        error = LaterError(f"A usage limit: {error}", now() + pause)
    if isinstance(error, LaterError):
        why, spent = Result(summary=str(error)), isinstance(error, DaySpentError)
        return Report(status=JobStatus.QUEUED, result=why, until=error.until, day_spent=spent)
    return interruption(str(error)) if isinstance(error, StoreError) else failure(str(error))


def record_outcome(context: Context, job: Job, report: Report) -> Job | None:
    """None if another try has the job by now, or it was cancelled."""
    summary, user = one_line(excerpt(report.result.summary, 1000)), context.machine.user
    with context.store.write() as db:
        held = still_held(db, job)
        if held is None:
            return None
        job, status = replace(held, setbacks=held.setbacks + report.setback), report.status
        if status is JobStatus.QUEUED and job.setbacks >= MAX_SETBACKS:
            status, summary = JobStatus.FAILED, f"It was cut short {job.setbacks} times. {summary}"
        if status is JobStatus.QUEUED:
            job = requeue(db, job, user, summary, report.until)
        else:
            result = replace(report.result, summary=summary)
            job = replace(job, status=status, result=result, ended_at=now())
            jobs.put(db, job, user, status)
        told = f"day-spent-{job.project}", now().date().isoformat()
        if first_to_wait := report.day_spent and key_values.get(db, told[0]) != told[1]:
            key_values.put(db, *told)
    if status is JobStatus.FAILED:
        message = f"Job {job.id[:8]} ({job.title}) failed. {summary}"
        notify(context, "job.failed", job.id, message, job.project)
    elif first_to_wait:
        notify(context, "budget.spent", job.id, f"{summary} Jobs go on tomorrow.", job.project)
    return job


def requeue(db: Transaction, job: Job, user: str, why: str, until: datetime | None) -> Job:
    job = replace(job, status=JobStatus.QUEUED, round=job.round + 1, note=why, not_before=until)
    jobs.put(db, job, user, "requeued")
    return job

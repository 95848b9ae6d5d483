"""One try at a job: take it, do it, and record how it went.

Work can be done twice, when a worker is wrongly taken for dead. A result is written only once:
in a transaction, and by the latest try alone.
"""

import dataclasses
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.core.agents import UsageLimitError
from woodshed.core.errors import StoreError, WoodshedError
from woodshed.core.jobs import SHARED_QUEUE, Job, JobStatus, Result
from woodshed.core.machine import Machine
from woodshed.core.projects import Checkout
from woodshed.core.records import Record, now
from woodshed.core.text import excerpt, one_line
from woodshed.store import jobs, marks
from woodshed.store.database import Store, Transaction
from woodshed.workspace.context import Context
from woodshed.workspace.jobs import kind as kinds
from woodshed.workspace.jobs import luggage
from woodshed.workspace.jobs.kind import LaterError, Shift
from woodshed.workspace.jobs.meter import DaySpentError, JobMeter, still_held
from woodshed.workspace.jobs.notices import notify

MAX_SETBACKS = 10
"""Or a job that kills its worker would kill them all, for ever."""
_PAUSE_SECONDS = 900
"""Where a provider does not say when its limit lifts."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Station:
    """What another process needs in order to work as this worker."""

    machine: Machine
    data: Path
    url: str | None = dataclasses.field(repr=False)
    yes: bool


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


def perform(station: Station, job: Job) -> Report:
    meter = None
    try:
        with closing(Store(station.data, station.url)) as store:
            meter = JobMeter(store, job)
            result = _run(station, store, job, meter)
        if meter.refusal:
            raise meter.refusal
    except WoodshedError as error:
        return _cut_short((meter and meter.refusal) or error)
    except Exception as error:
        return failure(f"It crashed with {error!r}. See the worker's log.", traceback.format_exc())
    return Report(status=JobStatus.DONE, result=result)


def _cut_short(error: WoodshedError) -> Report:
    if isinstance(error, UsageLimitError):
        pause = timedelta(seconds=error.retry_after or _PAUSE_SECONDS)
        error = LaterError(f"A usage limit: {error}", now() + pause)
    if isinstance(error, LaterError):
        why, spent = Result(summary=str(error)), isinstance(error, DaySpentError)
        return Report(status=JobStatus.QUEUED, result=why, until=error.until, day_spent=spent)
    return interruption(str(error)) if isinstance(error, StoreError) else failure(str(error))


def _run(station: Station, store: Store, job: Job, meter: JobMeter) -> Result:
    def save(progress: dict[str, Any]) -> None:
        with store.write() as db:
            if held := still_held(db, job):
                jobs.put(db, replace(held, progress=progress), job.user, None)

    def confirm(question: str) -> bool:
        if not station.yes:
            raise WoodshedError(f"It needs an answer: {question} `woodshed worker --yes` agrees.")
        return True

    kind = kinds.named(job.kind)
    with _checkout(station, store, job) as checkout:
        machine = dataclasses.replace(station.machine, cwd=Path(checkout.root), user=job.user)
        context = Context(machine, store, meter=meter)
        context.checkout = checkout
        context.settings, tasks = luggage.receive(store, job.blobs)
        shift = Shift(job=job, context=context, tasks=tasks, confirm=confirm, save=save)
        return kind.run(shift, kind.parse(job.request, f"The {job.kind} job"))


@contextmanager
def _checkout(station: Station, store: Store, job: Job) -> Iterator[Checkout]:
    """A shared job uses the worker's own checkout, for its dependencies, or else needs none."""
    if job.queue != SHARED_QUEUE:
        if not Path(job.folder).is_dir():
            raise WoodshedError(f"Its folder is gone: {job.folder}.")
        yield Context(dataclasses.replace(station.machine, cwd=Path(job.folder)), store).checkout
    elif job.project in (own := Context(station.machine, store)).projects():
        yield own.checkout
    else:
        with tempfile.TemporaryDirectory(prefix="woodshed-job-") as empty:
            yield Checkout(root=empty, project=job.project)


def settle(context: Context, job: Job, report: Report) -> Job | None:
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
        if first_to_wait := report.day_spent and marks.get(db, told[0]) != told[1]:
            marks.put(db, *told)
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

"""Jobs, workers and triggers."""

from collections.abc import Sequence
from datetime import datetime

import typer
from rich.text import Text

from woodshed.cli.views.terminal import fields, next_step, plain, prose, show, table
from woodshed.core.records import now
from woodshed.core.text import count, printable
from woodshed.features.jobs.records import (
    SHARED_QUEUE,
    Activity,
    Health,
    Job,
    JobStatus,
    Spent,
    Worker,
)
from woodshed.features.jobs.trigger_format import Trigger

_STYLES = {JobStatus.RUNNING: "cyan", JobStatus.DONE: "green", JobStatus.FAILED: "red"}


def tell(news: str) -> None:
    typer.echo(f"{now().astimezone():%H:%M:%S} {printable(news)}", err=True)


def show_jobs(jobs: Sequence[Job]) -> None:
    if not jobs:
        show("There are no jobs.", next_step("woodshed jobs add maintenance", "to queue one"))
        return
    rows = [
        (job.id[:8], _status(job), _time(job.created_at), Text("\n").join(_about(job)))
        for job in jobs
    ]
    show(table(("Job", "Status", "Queued", "What"), rows))


def show_job(job: Job) -> None:
    asked = [f"{key}={value}" for key, value in job.request.items() if value not in (None, [])]
    by = f"the trigger {job.trigger}" if job.trigger else job.user
    rows: list[tuple[str, str | Text | None]] = [
        ("Job", f"{job.id}, {job.kind} {' '.join(asked)}"),
        ("Status", _status(job)),
        ("Queued", f"{_time(job.created_at)} by {by}, at priority {job.priority}"),
        ("Waits until", _time(job.not_before) if job.not_before and job.open else None),
        ("Worker", f"{job.worker}, on try {job.tries}" if job.worker else None),
        ("Put back", job.note),
        ("Spent", _spent(job.spent)),
        ("Ended", _time(job.ended_at) if job.ended_at else None),
        ("Result", job.result.summary if job.result else None),
    ]
    show(prose(job.title, "bold"), fields(rows))


def show_queued(job: Job, workers: Sequence[Worker]) -> None:
    show(prose(f"Job {job.id[:8]} is {job.status}: {job.title}"))
    if job.not_before:
        show(prose(f"It waits until {_time(job.not_before)}. {job.note}"))
    awake = [each for each in workers if each.health is not Health.SILENT]
    if not any(job.queue in (SHARED_QUEUE, each.machine) for each in awake):
        show(next_step("woodshed worker", "since no worker is there to take it"))


def show_triggers(triggers: Sequence[Trigger]) -> None:
    if not triggers:
        show("There are no triggers. They go in .woodshed/triggers.toml.")
        return
    show(table(("Trigger", "Job", "When"), [(e.name, e.job, _when(e)) for e in triggers]))


def activity_rows(activity: Activity) -> list[tuple[str, str | Text | None]]:
    """Nothing, for those who use no jobs."""
    tally = ", ".join(f"{n:,} {status}" for status, n in activity.counts.items() if n)
    nobody = activity.counts.get(JobStatus.QUEUED) and not activity.workers
    return [
        ("Jobs", tally or None),
        *(("Running", f"{e.id[:8]} on {e.worker}: {e.title}") for e in activity.running),
        *(("Worker", _worker(each)) for each in activity.workers),
        ("Worker", "none: start one with `woodshed worker`" if nobody else None),
        ("Spent today", _spent(activity.spent_today)),
        *(("Notice", f"{_time(each.at)}: {each.message}") for each in activity.notices),
    ]


def _worker(worker: Worker) -> Text:
    said = f"{worker.id} on {worker.host}, {worker.health}"
    if worker.health is Health.SILENT:
        return plain(f"{said} since {_time(worker.seen_at)}", "red")
    return plain(said)


def _about(job: Job) -> list[Text]:
    said = job.result.summary if job.result else job.note
    return [prose(job.title), *([prose(said, "dim")] if said else [])]


def _when(trigger: Trigger) -> str:
    if trigger.cron:
        from woodshed.features.jobs.cron import following

        return f"{trigger.cron}, next on {_time(following(trigger.cron, trigger.timezone, now()))}"
    if trigger.files:
        return f"a change to {', '.join(trigger.files)}"
    if trigger.secret_env:
        return f"POST /hooks/{trigger.name}, with the secret in {trigger.secret_env}"
    if trigger.event:
        return trigger.event + (f", {trigger.every} times" if trigger.every > 1 else "")
    return f"woodshed jobs fire {trigger.name}"


def _status(job: Job) -> Text:
    return plain(job.status, _STYLES.get(job.status, ""))


def _spent(spent: Spent) -> str | None:
    return None if spent == Spent() else f"{count(spent.runs, 'run')}, {spent.tokens:,} tokens"


def _time(at: datetime) -> str:
    return f"{at.astimezone():%b %d %H:%M}"

"""Holds a job to its budgets. The sums are in the store, so they hold across workers."""

from datetime import UTC, datetime, time, timedelta

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.records import now
from woodshed.features.jobs.kinds import LaterError
from woodshed.features.jobs.records import Job, JobStatus, Spent
from woodshed.features.jobs.tables import jobs
from woodshed.store.database import Store, Transaction


class DaySpentError(LaterError):
    """The project's jobs have spent what they may today."""


def still_held(db: Transaction, job: Job) -> Job | None:
    """The job as it is now, unless this try has been cancelled or taken over."""
    latest = jobs.get(db, job.id)
    held = latest and latest.status is JobStatus.RUNNING and latest.tries == job.tries
    return latest if held else None


class JobMeter:
    """A run is counted before it starts, so that limit is exact. Tokens are known only after."""

    def __init__(self, store: Store, job: Job) -> None:
        self._store, self._job = store, job
        self.refusal: WoodshedError | None = None
        """Kept, since the work may take it for a mishap and carry on."""

    def admit(self, runs: int = 0) -> None:
        with self._store.write() as db:
            job = still_held(db, self._job)
            if job is None:
                raise WoodshedError(f"Job {self._job.id} was cancelled or taken over.")
            if refusal := _refusal(job, jobs.spent_on(db, now().date(), (job.project,)), runs):
                self.refusal = refusal
                raise refusal
            self._add(db, Spent(runs=runs))

    def charge(self, tokens: int) -> None:
        if tokens:
            with self._store.write() as db:
                self._add(db, Spent(tokens=tokens))

    def _add(self, db: Transaction, more: Spent) -> None:
        jobs.spend(db, now().date(), self._job.project, more)
        job = jobs.get(db, self._job.id)
        if job and job.status is not JobStatus.QUEUED:
            total = Spent(runs=job.spent.runs + more.runs, tokens=job.spent.tokens + more.tokens)
            jobs.put(db, replace(job, spent=total), job.user, None)


def _refusal(job: Job, today: Spent, runs: int) -> WoodshedError | None:
    def reached(spent: Spent, scope: str) -> str | None:
        needs = {"runs": spent.runs + runs if runs else 0, "tokens": spent.tokens + 1}
        for unit, needed in needs.items():
            if needed > (limit := getattr(job.budget, f"{scope}_{unit}")):
                return f"({scope}_{unit} = {limit}, under [jobs] in .woodshed/settings.toml)"
        return None

    if setting := reached(job.spent, "max"):
        return WoodshedError(f"It spent its budget {setting}.")
    if setting := reached(today, "day"):
        tomorrow = datetime.combine(now().date() + timedelta(days=1), time(), UTC)
        return DaySpentError(f"Today's budget is spent {setting}.", tomorrow)
    return None

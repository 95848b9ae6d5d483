"""Jobs, as the API offers them."""

import builtins
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.errors import RefusedError
from woodshed.core.records import now
from woodshed.features.jobs.records import SILENCE, Activity, Health, Job, JobStatus, Result, Worker
from woodshed.features.jobs.tables import jobs, notices, workers
from woodshed.features.jobs.trigger_format import Trigger


class Jobs:
    """Submitting only records a job. It waits, across restarts, until a worker takes it."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def submit(
        self,
        kind: str,
        request: Mapping[str, object] | None = None,
        *,
        priority: int | None = None,
        again: bool = False,
        here: bool = False,
    ) -> Job:
        """If the same job is still open, that one is returned, unless it is wanted `again`.

        `here` keeps it from the workers of other machines.
        """
        from woodshed.features.jobs import submission

        job = submission.prepare(self._context, kind, request or {}, priority, here=here)
        with self._context.store.write() as db:
            return submission.add(db, job, again=again)

    def list(self, status: JobStatus | None = None, limit: int | None = 50) -> builtins.list[Job]:
        """Newest first."""
        scope = self._context.scope()
        with self._context.store.read() as db:
            return jobs.latest(db, scope, status, limit)

    def get(self, job_id: str) -> Job:
        with self._context.store.read() as db:
            return jobs.find(db, job_id)

    def cancel(self, job_id: str) -> Job:
        """A running job is stopped by its worker within seconds."""
        user = self._context.machine.user
        with self._context.store.write() as db:
            job = jobs.find(db, job_id)
            if not job.open:
                raise RefusedError(f"Job {job.id} has ended already: it is {job.status}.")
            result = Result(summary=f"Cancelled by {user}.")
            job = replace(job, status=JobStatus.CANCELLED, ended_at=now(), result=result)
            jobs.put(db, job, user, "cancelled")
        return job

    def workers(self) -> builtins.list[Worker]:
        with self._context.store.read() as db:
            return [replace(each, health=_health(each)) for each in workers.everything(db)]

    def activity(self) -> Activity:
        scope, present = self._context.scope(), self.workers()
        with self._context.store.read() as db:
            return Activity(
                counts=jobs.counts(db, scope),
                running=tuple(jobs.latest(db, scope, JobStatus.RUNNING, 20)),
                workers=tuple(present),
                spent_today=jobs.spent_on(db, now().date(), scope),
                notices=tuple(notices.latest(db, scope, 5)),
            )

    def triggers(self) -> tuple[Trigger, ...]:
        from woodshed.features.jobs import triggers

        return triggers.load(self._context.root)

    def fire(self, name: str) -> Job:
        """Fires any trigger by hand."""
        from woodshed.features.jobs import submission, triggers

        job = triggers.job_of(self._context, triggers.named(self._context.root, name))
        with self._context.store.write() as db:
            return submission.add(db, job)

    def accept_webhook(self, name: str, headers: Mapping[str, str], body: bytes) -> Job:
        """Raises `WebhookError`, and queues nothing, unless the call has the trigger's secret."""
        from woodshed.features.jobs import triggers

        return triggers.accept(self._context, name, headers, body)

    @contextmanager
    def background_worker(self, *, yes: bool = False) -> Iterator[None]:
        """A worker in a child process. It ends with the block, or with this process."""
        machine, store = self._context.machine, self._context.store
        environment = {**machine.environment, "WOODSHED_HOME": str(store.folder.resolve())}
        if not store.shared and not machine.host:
            environment.pop("WOODSHED_DATABASE_URL", None)
        command = [sys.executable, "-P", "-m", "woodshed", "worker", "--until-input-ends"]
        # Leaving closes its input and waits for it.
        with subprocess.Popen(
            command + ["--yes"] * yes, stdin=subprocess.PIPE, cwd=machine.cwd, env=environment
        ):
            yield


def _health(worker: Worker) -> Health:
    if now() - worker.seen_at > SILENCE:
        return Health.SILENT
    return Health.BUSY if worker.jobs else Health.IDLE

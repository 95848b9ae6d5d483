"""The queue, which is DBOS. It holds only each job's id, and decides who runs which, and when."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from dbos import DBOS, DBOSPortableJSONSerializer, EnqueueOptions

from woodshed.core.errors import StoreError
from woodshed.core.records import now
from woodshed.core.text import one_line
from woodshed.features.jobs.records import Job
from woodshed.store.database import Store

_WORKFLOW = "woodshed.job"
_VERSION = "1"
"""DBOS gives work only to workers of the version that queued it. The workflow never changes."""
_POLL_SECONDS = 0.5


class Queue:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    def add(self, job: Job) -> None:
        """Adding one round of a job twice changes nothing."""
        options = EnqueueOptions(
            workflow_name=_WORKFLOW,
            workflow_id=workflow_id(job),
            queue_name=job.queue,
            priority=job.priority,
            app_version=_VERSION,
        )
        if job.not_before and (delay := (job.not_before - now()).total_seconds()) > 0:
            options["delay_seconds"] = delay
        DBOS.enqueue_workflow_with_options(options, job.id, job.round)

    def in_flight(self) -> dict[str, str | None]:
        """Each unfinished workflow, with the worker that has it."""
        found = DBOS.list_queued_workflows(load_input=False, load_output=False)
        return {e.workflow_id: e.executor_id if e.status == "PENDING" else None for e in found}

    def recover(self, workers: Sequence[str]) -> None:
        DBOS.recover_workflows(list(workers))

    def wake(self) -> None:
        with suppress(Exception):  # It has shut down. Otherwise, the next poll does as well.
            for name in self.names:
                DBOS.wake_queue(name)


def workflow_id(job: Job) -> str:
    return f"{job.id}-{job.round}"


@contextmanager
def open_queue(
    store: Store, worker: str, names: Sequence[str], work: Callable[[str, int], None]
) -> Iterator[Queue]:
    """Meanwhile DBOS calls `work` with a job's id and round: one at a time from each queue."""
    queue = Queue(names)
    # SQLite has one writer at a time, so there the queue gets a file of its own.
    url = store.url if store.shared else store.url.removesuffix(".db") + "-queue.db"
    DBOS(
        config={
            "name": "woodshed",
            "system_database_url": url,
            # With the default id, a new worker would take over the jobs of live ones.
            "executor_id": worker,
            "application_version": _VERSION,
            # The default is pickle, with which whoever can write to the database could run code.
            "serializer": DBOSPortableJSONSerializer(),
            "sys_db_pool_size": 4,
            "use_listen_notify": False,
            "log_level": "WARNING",
        }
    )
    _log_to_file()

    @DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=None)
    def job(job_id: str, round: int) -> None:
        DBOS.run_step({"name": "work"}, work, job_id, round)
        threading.Timer(0.05, queue.wake).start()  # Its place is free only once this has returned.

    try:
        try:
            DBOS.listen_queues(names)
            DBOS.launch()
            for name in names:
                DBOS.register_queue(name, worker_concurrency=1, polling_interval_sec=_POLL_SECONDS)
        except Exception as error:
            raise StoreError(f"The queue did not start: {one_line(str(error), 300)}") from error
        yield queue
    finally:
        DBOS.destroy(destroy_registry=True)


def _log_to_file() -> None:
    """In an outage it complains several times a second, which is for the log alone."""

    class Onward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            logging.getLogger(__name__).info("%s", record.getMessage())

    DBOS.logger.handlers[:] = [Onward()]

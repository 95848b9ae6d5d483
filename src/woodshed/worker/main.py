"""A worker's life."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from itertools import count
from typing import TypeVar

from filelock import Timeout

from woodshed.context import Context
from woodshed.core.errors import StoreError, WoodshedError
from woodshed.core.records import now
from woodshed.features.jobs import tries
from woodshed.features.jobs.meter import still_held
from woodshed.features.jobs.records import SHARED_QUEUE, Job, JobStatus, Worker
from woodshed.features.jobs.submission import machine_id
from woodshed.features.jobs.tables import jobs, workers
from woodshed.features.jobs.tries import Report
from woodshed.features.jobs.watcher import Watcher
from woodshed.integrations.logs import rotating_log
from woodshed.store.database import Store
from woodshed.worker import upkeep
from woodshed.worker.child import perform_apart
from woodshed.worker.performing import WorkerSetup
from woodshed.worker.queue import open_queue

T = TypeVar("T")

_log = logging.getLogger(__name__)
_TICK_SECONDS = 0.25
_LOOK_SECONDS = 2
_SOON = timedelta(minutes=1)


def work(
    context: Context,
    stop: threading.Event,
    tell: Callable[[str], None],
    *,
    yes: bool = False,
    until_idle: bool = False,
) -> None:
    """Takes jobs until `stop` is set. What is then unfinished goes back into the queue."""
    store, watcher = context.store, Watcher(context)
    with _place(store) as me, rotating_log(store.folder, f"worker-{me}") as log:
        runner = _JobRunner(context, me, stop, tell, yes)
        runner.beat()
        names = [SHARED_QUEUE, runner.me.machine]
        with open_queue(store, me, names, runner.do) as queue, ExitStack() as duties:
            triggers = ", ".join(each.name for each in watcher.triggers) or "none"
            runner.say(f"Worker {me} is ready. Triggers: {triggers}. Log: {log}")

            def look() -> None:
                began = time.thread_time()
                for job in watcher.look():
                    runner.say(f"Queued {_named(job)}")
                stop.wait(min(9 * (time.thread_time() - began), 60))  # For very many files.

            def tick() -> None:
                while upkeep.hand_over(store, queue) and not stop.is_set():
                    pass
                if until_idle and not runner.busy:
                    with store.read() as db:
                        if not jobs.any_due(db, names, now() + _SOON):
                            stop.set()

            duties.callback(runner.finish)
            duties.enter_context(_every(upkeep.BEAT_SECONDS, runner.beat, stop))
            _try(look)
            rounds = upkeep.Upkeep(store, queue, runner.me)
            duties.enter_context(_every(upkeep.BEAT_SECONDS, rounds.make, stop))
            duties.enter_context(_every(_LOOK_SECONDS, look, stop))
            duties.enter_context(_every(_TICK_SECONDS, tick, stop))
            while not stop.wait(1):
                pass
        with suppress(StoreError), store.write() as db:
            workers.remove(db, me)


class _JobRunner:
    """Does the jobs that DBOS gives this worker."""

    def __init__(
        self,
        context: Context,
        name: str,
        stop: threading.Event,
        tell: Callable[[str], None],
        yes: bool,
    ) -> None:
        self._context, self._stop, self._tell = context, stop, tell
        store, machine = context.store, context.machine
        url = store.url if store.shared or machine.host else None
        self._setup = WorkerSetup(machine=machine, data=store.folder.resolve(), url=url, yes=yes)
        self.busy: list[str] = []
        self.me = Worker(
            id=name,
            machine=machine_id(store),
            host=socket.gethostname(),
            pid=os.getpid(),
            user=machine.user,
            started_at=now(),
            seen_at=now(),
        )

    def say(self, news: str) -> None:
        _log.info("%s", news)
        self._tell(news)

    def beat(self) -> None:
        upkeep.beat(self._context.store, self.me, tuple(self.busy))

    def do(self, job_id: str, round: int) -> None:
        self.busy.append(job_id)
        try:
            job = self._patiently(lambda: tries.take(self._context, job_id, round, self.me.id))
            if job is None:
                return
            self.say(f"Began {_named(job)}")
            report = self._perform(job)
            if report.trace:
                _log.info("Job %s crashed:\n%s", job.id, report.trace)
            ended = self._patiently(lambda: tries.record_outcome(self._context, job, report))
            if ended is None:
                self.say(f"Dropped {job.id[:8]}: it was cancelled or taken over.")
            elif ended.status is not JobStatus.FAILED:  # A failure has sent its own notice.
                said = f"Done {job.id[:8]}: {ended.result.summary}" if ended.result else None
                self.say(said or f"Put back {job.id[:8]}: {ended.note}")
        finally:
            self.busy.remove(job_id)

    def finish(self) -> None:
        deadline = time.monotonic() + 30
        while self.busy and time.monotonic() < deadline:
            time.sleep(0.05)

    def _perform(self, job: Job) -> Report:
        if job.setbacks >= tries.MAX_SETBACKS:
            return tries.interruption(job.note or "", setback=False)
        minutes = job.budget.max_minutes
        deadline = time.monotonic() + 60 * minutes

        def objection() -> Report | None:
            if self._stop.is_set():
                return tries.interruption("Its worker was stopped.", setback=False)
            if time.monotonic() > deadline:
                return tries.failure(f"It ran out of time (max_minutes = {minutes:g}).")
            with suppress(StoreError), self._context.store.read() as db:
                if not still_held(db, job):
                    return tries.interruption("It is no longer this worker's.")
            return None

        try:
            return objection() or perform_apart(self._setup, job, objection)
        except (OSError, EOFError) as error:
            return tries.interruption(f"Its process did not start: {error}.")

    def _patiently(self, change: Callable[[], T]) -> T:
        """Waits out an outage, since a job that is done must not be lost to one."""
        while True:
            try:
                return change()
            except StoreError:
                if self._stop.wait(1):
                    raise


def _named(job: Job) -> str:
    return f"{job.id[:8]}: {job.title}" + (f" (trigger {job.trigger})" if job.trigger else "")


@contextmanager
def _place(store: Store) -> Iterator[str]:
    """The first free id on this machine. A restarted worker so finds its own jobs and log."""
    machine = machine_id(store)
    for number in count(1):
        try:
            held = store.lock(f"worker-{machine}-{number}").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            yield f"{machine}-{number}"
        return


@contextmanager
def _every(seconds: float, duty: Callable[[], None], stop: threading.Event) -> Iterator[None]:
    """Each duty has a thread, so that a slow one never delays the heartbeat."""

    def repeat() -> None:
        problem = None
        while not stop.is_set():
            problem = _try(duty, problem)
            stop.wait(seconds)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(5)


def _try(duty: Callable[[], None], known: type | None = None) -> type | None:
    """A worker outlives whatever goes wrong. Returns the kind of error, to say it only once."""
    try:
        duty()
    except Exception as error:
        if type(error) is not known:
            _log.warning("%s", error, exc_info=not isinstance(error, WoodshedError))
        return type(error)
    return None

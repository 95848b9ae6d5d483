"""What every worker does besides jobs: say that it lives, and keep the queue true to the store."""

import logging
from contextlib import suppress
from datetime import datetime
from time import monotonic

from filelock import Timeout
from msgspec.structs import replace

from woodshed.core.records import now
from woodshed.features.jobs.records import SILENCE, Worker
from woodshed.features.jobs.tables import jobs, workers
from woodshed.features.jobs.tries import requeue
from woodshed.store.database import Store
from woodshed.worker.queue import Queue, workflow_id

BEAT_SECONDS = 5

_log = logging.getLogger(__name__)
_BATCH = 50
_MEND_SECONDS = 300


def beat(store: Store, me: Worker, busy: tuple[str, ...]) -> None:
    with store.write() as db:
        workers.put(db, replace(me, seen_at=now(), jobs=busy))


def hand_over(store: Store, queue: Queue) -> bool:
    """Tells DBOS of new jobs, the most urgent first. Returns whether more are waiting."""
    with store.read() as db:
        new = jobs.to_hand_over(db, _BATCH)
    for job in new:
        queue.add(job)
        if job is new[0]:
            queue.wake()
    if new:
        with store.write() as db:
            jobs.mark_handed(db, new)
    return len(new) == _BATCH


class Upkeep:
    """Finds dead workers, and gives their jobs to the living."""

    def __init__(self, store: Store, queue: Queue, me: Worker) -> None:
        self._store, self._queue, self._me = store, queue, me
        self._heard: dict[str, tuple[datetime, float]] = {}
        self._last = monotonic()
        self._mend_at = 0.0

    def make(self) -> None:
        """Silence is timed on this machine's clock alone, and only while its own beats land."""
        with self._store.read() as db:
            present = workers.everything(db)
        at, before = monotonic(), self._heard
        if at - self._last > 3 * BEAT_SECONDS:  # In an outage, all are silent.
            before = {key: (seen, at) for key, (seen, _) in before.items()}
        own = next((each.seen_at for each in present if each.id == self._me.id), None)
        if own != before.get(self._me.id, (None, at))[0]:
            self._last = at
        heard = {}
        for each in present:
            seen, since = before.get(each.id, (None, at))
            since = since if seen == each.seen_at else at
            silent = at - since > SILENCE.total_seconds()
            if each.id == self._me.id or not (silent or self._has_exited(each)):
                heard[each.id] = each.seen_at, since
            else:
                self._remove(each)
        if before.keys() - heard.keys() or len(heard) < len(present):
            self._mend_at = 0
        self._heard = heard
        if at >= self._mend_at:
            self._mend()
            self._mend_at = at + _MEND_SECONDS

    def _has_exited(self, other: Worker) -> bool:
        """On the same machine there is no need to wait: its lock went with it."""
        if other.machine == self._me.machine:
            with suppress(Timeout), self._store.lock(f"worker-{other.id}").acquire(blocking=False):
                return True
        return False

    def _remove(self, dead: Worker) -> None:
        with self._store.write() as db:
            if dead in workers.everything(db):
                workers.remove(db, dead.id)
                _log.warning("The worker %s on %s is gone. Its jobs go on.", dead.id, dead.host)

    def _mend(self) -> None:
        """Also picks up jobs that came with `data import`, or whose queue file was deleted."""
        with self._store.read() as db:
            expected = jobs.handed(db)
        flying = self._queue.in_flight()
        with self._store.read() as db:
            living = {each.id for each in workers.everything(db)}
        self._queue.recover(sorted({each for each in flying.values() if each} - living))
        if lost := [job for job in expected if workflow_id(job) not in flying]:
            with self._store.write() as db:
                for job in lost:
                    if jobs.get(db, job.id) == job:
                        requeue(db, job, self._me.user, "The queue had lost it.", job.not_before)

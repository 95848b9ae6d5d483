"""Checks a request and records it as a job. Workers hand it to DBOS, so this imports none of it."""

import secrets
from collections.abc import Mapping

import msgspec

from woodshed.context import Context
from woodshed.core.errors import UsageError
from woodshed.core.records import fingerprint, now
from woodshed.core.text import one_line
from woodshed.features.jobs import attachments, kinds
from woodshed.features.jobs.records import OPEN, PRIORITIES, SHARED_QUEUE, Job, JobStatus
from woodshed.features.jobs.tables import jobs
from woodshed.integrations.files import write_atomically
from woodshed.store.database import Store, Transaction


def machine_id(store: Store) -> str:
    """Stands for this data folder. Host names change, and one host can have several users."""
    path = store.folder / "machine-id"
    with store.lock("machine-id"):
        if not path.exists():
            write_atomically(path, secrets.token_hex(4).encode())
        return path.read_text().strip()


def prepare(
    context: Context,
    kind: str,
    request: Mapping[str, object],
    priority: int | None = None,
    trigger: str | None = None,
    here: bool = False,
) -> Job:
    if priority is not None and priority not in PRIORITIES:
        raise UsageError(f"A priority goes from 1 (first) to 100, so it cannot be {priority}.")
    chosen, store = kinds.named(kind), context.store
    order = chosen.order(context, chosen.parse(request, f"The {kind} job"))
    far = order.portable and store.shared and not here
    return Job(
        id=secrets.token_hex(6),
        kind=kind,
        title=one_line(order.title, 200),
        request=msgspec.to_builtins(order.request),
        project=context.projects()[0],
        user=context.machine.user,
        created_at=now(),
        queue=SHARED_QUEUE if far else machine_id(store),
        folder=str(context.root),
        budget=context.settings.jobs,
        priority=priority or order.priority,
        trigger=trigger,
        blobs=attachments.send(store, context.settings, order, far),
    )


def add(db: Transaction, job: Job, *, again: bool = False) -> Job:
    """The job, or else its twin that is already waiting.

    A trigger's job can follow a twin that is running, which may have missed what fired it. But
    one proposal has only one trial at a time.
    """
    sameness = fingerprint(job.kind, job.request, job.project, job.queue, job.blobs[1:])
    among = (JobStatus.QUEUED,) if job.trigger and job.kind != "trial" else OPEN
    if not again and (twin := jobs.same(db, sameness, among)):
        return twin
    jobs.add(db, job, sameness)
    return job

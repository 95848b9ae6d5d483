"""Does one try at a job, in the checkout that it belongs to."""

import dataclasses
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.machine import Machine
from woodshed.core.projects import Checkout
from woodshed.features.jobs import attachments, kinds
from woodshed.features.jobs.kinds import JobTry
from woodshed.features.jobs.meter import JobMeter, still_held
from woodshed.features.jobs.records import SHARED_QUEUE, Job, JobStatus, Result
from woodshed.features.jobs.tables import jobs
from woodshed.features.jobs.tries import Report, cut_short, failure
from woodshed.store.database import Store
from woodshed.workspace.contexts import new_context


@dataclasses.dataclass(frozen=True, kw_only=True)
class WorkerSetup:
    """What another process needs in order to work as this worker."""

    machine: Machine
    data: Path
    url: str | None = dataclasses.field(repr=False)
    yes: bool


def perform(setup: WorkerSetup, job: Job) -> Report:
    meter = None
    try:
        with closing(Store(setup.data, setup.url)) as store:
            meter = JobMeter(store, job)
            result = _run(setup, store, job, meter)
        if meter.refusal:
            raise meter.refusal
    except WoodshedError as error:
        return cut_short((meter and meter.refusal) or error)
    except Exception as error:
        return failure(f"It crashed with {error!r}. See the worker's log.", traceback.format_exc())
    return Report(status=JobStatus.DONE, result=result)


def _run(setup: WorkerSetup, store: Store, job: Job, meter: JobMeter) -> Result:
    def save(progress: dict[str, Any]) -> None:
        with store.write() as db:
            if held := still_held(db, job):
                jobs.put(db, replace(held, progress=progress), job.user, None)

    def confirm(question: str) -> bool:
        if not setup.yes:
            raise WoodshedError(f"It needs an answer: {question} `woodshed worker --yes` agrees.")
        return True

    kind = kinds.named(job.kind)
    with _checkout(setup, store, job) as checkout:
        machine = dataclasses.replace(setup.machine, cwd=Path(checkout.root), user=job.user)
        context = new_context(machine, store)
        context.meter, context.checkout = meter, checkout
        context.settings, tasks = attachments.receive(store, job.blobs)
        job_try = JobTry(job=job, context=context, tasks=tasks, confirm=confirm, save=save)
        return kind.run(job_try, kind.parse(job.request, f"The {job.kind} job"))


@contextmanager
def _checkout(setup: WorkerSetup, store: Store, job: Job) -> Iterator[Checkout]:
    """A shared job uses the worker's own checkout, for its dependencies, or else needs none."""
    if job.queue != SHARED_QUEUE:
        if not Path(job.folder).is_dir():
            raise WoodshedError(f"Its folder is gone: {job.folder}.")
        there = dataclasses.replace(setup.machine, cwd=Path(job.folder))
        yield new_context(there, store).checkout
    elif job.project in (own := new_context(setup.machine, store)).projects():
        yield own.checkout
    else:
        with tempfile.TemporaryDirectory(prefix="woodshed-job-") as empty:
            yield Checkout(root=empty, project=job.project)

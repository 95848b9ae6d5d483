"""Makes tasks from the checkout's findings and history."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.settings import Section
from woodshed.core.tasks import Split
from woodshed.core.text import count
from woodshed.features.jobs.api import Jobs
from woodshed.features.jobs.kinds import JobTry, Kind, Order
from woodshed.features.jobs.records import Result
from woodshed.workspace.findings import Findings
from woodshed.workspace.tasks import Tasks


class Request(Section, frozen=True, kw_only=True):
    finding: str | None = None
    limit: Annotated[int, Meta(ge=1)] = 20
    commits: Annotated[int, Meta(ge=1)] = 500
    test: str | None = None
    practise: bool = False
    """Queue practice on the new tasks of that split."""


def order(context: Context, request: Request) -> Order[Request]:
    if request.finding is None:
        return Order(title="Harvest tasks", request=request)
    finding = Findings(context).get(request.finding)
    return Order(title=f"Drills for: {finding.title}", request=replace(request, finding=finding.id))


def run(job_try: JobTry, request: Request) -> Result:
    kept = Tasks(job_try.context).harvest(
        finding=request.finding,
        limit=request.limit,
        commits=request.commits,
        test=request.test,
        confirm=job_try.confirm,
    )
    ids = [task.id for task in kept.tasks]
    fresh = [task.id for task in kept.tasks if task.split is Split.PRACTICE]
    if request.practise and fresh:
        Jobs(job_try.context).submit("practice", {"tasks": fresh})
    return Result(summary=f"Harvested {count(len(ids), 'task')}.", details={"tasks": ids})


KIND = Kind(request=Request, order=order, run=run)

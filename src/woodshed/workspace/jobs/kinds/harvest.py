"""Makes tasks from the checkout's findings and history."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from woodshed.core.jobs import Result
from woodshed.core.settings import Section
from woodshed.core.tasks import Split
from woodshed.core.text import count
from woodshed.workspace.context import Context
from woodshed.workspace.findings import Findings
from woodshed.workspace.jobs.api import Jobs
from woodshed.workspace.jobs.kind import Kind, Order, Shift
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


def run(shift: Shift, request: Request) -> Result:
    kept = Tasks(shift.context).harvest(
        finding=request.finding,
        limit=request.limit,
        commits=request.commits,
        test=request.test,
        confirm=shift.confirm,
    )
    ids = [task.id for task in kept.tasks]
    fresh = [task.id for task in kept.tasks if task.split is Split.PRACTICE]
    if request.practise and fresh:
        Jobs(shift.context).submit("practice", {"tasks": fresh})
    return Result(summary=f"Harvested {count(len(ids), 'task')}.", details={"tasks": ids})


KIND = Kind(request=Request, order=order, run=run)

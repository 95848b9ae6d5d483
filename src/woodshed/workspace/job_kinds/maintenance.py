"""A pass of the whole loop up to review: read new runs, draft fixes, and queue their trials."""

from typing import Annotated

from msgspec import Meta

from woodshed.context import Context
from woodshed.core.components import ComponentKind
from woodshed.core.errors import StoreError, WoodshedError
from woodshed.core.proposals import Checks, Proof, ProposalStatus
from woodshed.core.settings import Section
from woodshed.core.text import count
from woodshed.features.capsules.api import Capsules
from woodshed.features.jobs.api import Jobs
from woodshed.features.jobs.kinds import JobTry, Kind, Order
from woodshed.features.jobs.records import Result
from woodshed.features.maintenance.passes import maintain
from woodshed.workspace.data import Data
from woodshed.workspace.improvement import improve

_RECENT_RUNS = 20


class Request(Section, frozen=True, kw_only=True):
    last: Annotated[int, Meta(ge=1)] | None = None
    prove: Annotated[int, Meta(ge=0)] = 0
    """How many untested proposals to queue trials for."""
    prune_days: Annotated[int, Meta(ge=0, le=36500)] | None = None


def order(context: Context, request: Request) -> Order[Request]:
    return Order(title="Read new runs and draft fixes", request=request, priority=40)


def run(job_try: JobTry, request: Request) -> Result:
    context = job_try.context
    report = improve(context, (), None, request.last, None)
    Capsules(context).refresh()
    if request.prune_days is not None:
        Data(context).prune(days=request.prune_days)
    if report.sample or not context.known_projects():
        return Result(summary="This project has no runs yet.")
    asked = maintain(context, request.last or _RECENT_RUNS).proposals
    pending = [each for each in report.proposals if each.status is ProposalStatus.PENDING]
    pending = [each for each in pending if each.change.kind is not ComponentKind.REQUEST]
    untested = [each for each in pending if each.evidence is Proof.UNTESTED][: request.prove]
    wanted: list[dict[str, object]] = [{"proposal": each.id} for each in untested]
    # What an agent wrote cannot be approved until it has faced the regression tasks.
    wanted += [
        {"proposal": each.id, "regression_only": True}
        for each in pending
        if each.author == "agent" and each.regression is Checks.NOT_RUN
    ]
    queued, refused = [], {}
    for each in wanted:
        try:
            queued.append(Jobs(context).submit("trial", each).id)
        except StoreError:
            raise
        except WoodshedError as error:
            refused[str(each["proposal"])] = str(error)
    summary = f"{count(len(report.findings), 'finding')}, {len(pending) + len(asked)} to review"
    summary += f", {count(len(queued), 'trial')} queued." if wanted else "."
    summary += f" {next(iter(refused.values()))}" if refused else ""
    return Result(summary=summary, details={"trials": queued, "not_queued": refused})


KIND = Kind(request=Request, order=order, run=run)

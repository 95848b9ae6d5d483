"""Queues requests for work. One that a person has decided on never comes back."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from woodshed.core.components.request import Priority, Request, Work
from woodshed.core.profiles import Change
from woodshed.core.proposals import Proposal, ProposalStatus, Risk
from woodshed.core.records import fingerprint, now
from woodshed.features.maintenance.records import REQUESTED, FailingTool, requests_for
from woodshed.store import proposals
from woodshed.store.database import Transaction


def file_failures(db: Transaction, project: str, failing: Sequence[FailingTool], user: str) -> None:
    """The cut comes after those that were decided on, so that they hide no others."""
    decided = {each.id for each in proposals.everything(db) if each.decisions}
    due = [pair for pair in requests_for(failing) if _key(project, pair[1]) not in decided]
    for tool, request in due[:REQUESTED]:
        file(db, project, request, tool.runs, user)


def file(
    db: Transaction, project: str, request: Request, runs: Sequence[str], user: str
) -> Proposal:
    key = _key(project, request)
    known = next((each for each in proposals.everything(db) if each.id == key), None)
    if known and (known.decisions or known.change.add == request):
        return known
    builds = request.type is Work.NEW_TOOL
    draft = Proposal(
        id=key,
        profile=project,
        projects=(project,),
        runs=tuple(runs),
        change=Change(add=request),
        title=request.title,
        rationale=f"{request.evidence} {request.expected_impact}",
        risk=Risk.MEDIUM if builds else Risk.LOW,
        risk_reason="It installs nothing. Approving says that the work may be done, and "
        "applying that it is done." + " The new tool will have a review of its own." * builds,
        created_at=now(),
    )
    draft = replace(draft, created_at=known.created_at) if known else draft
    proposals.queue(db, draft, user, "revised" if known else "drafted")
    return draft


def waiting(found: Iterable[Proposal]) -> list[Proposal]:
    """The most pressing first."""
    ranked = (
        (list(Priority).index(each.change.add.priority), -len(each.runs), each.id, each)
        for each in found
        if isinstance(each.change.add, Request) and each.status is ProposalStatus.PENDING
    )
    return [each[-1] for each in sorted(ranked)]


def _key(project: str, request: Request) -> str:
    return fingerprint(project, request.id)

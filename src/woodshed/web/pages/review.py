"""The review queue. Each decision goes through the API, and so the gate, as a command's does."""

from starlette.responses import Response

from woodshed import Workspace
from woodshed.core import gate
from woodshed.core.components import Tool
from woodshed.core.errors import RefusedError, UsageError, WoodshedError
from woodshed.core.proposals import TRANSITIONS, Checks, Proposal, ProposalStatus
from woodshed.core.records import fingerprint
from woodshed.core.statistics.by_task import effects_by_task
from woodshed.web.visits import Page, Visit, action, page, see, status_of

_S = ProposalStatus
_STAGES = {
    "": ("To decide", (_S.PENDING, _S.NEEDS_INFO, _S.APPROVED)),
    "applied": ("Applied", (_S.APPLIED,)),
    "closed": ("Closed", (_S.REJECTED, _S.ROLLED_BACK, _S.SUPERSEDED)),
}


def queue(visit: Visit) -> Page:
    proposals = visit.lists.proposals
    stages = {
        key: (label, [each for each in proposals if each.status in statuses])
        for key, (label, statuses) in _STAGES.items()
    }
    stage = visit.query("stage") if visit.query("stage") in stages else ""
    shown, more = visit.rows(stages[stage][1])
    values = {"stages": stages, "stage": stage, "shown": shown, "more": more}
    return Page("review.html", values | {"states": visit.states(shown)})


def show(visit: Visit, status: int = 200, **outcome: object) -> Page:
    workspace = visit.workspace
    proposal = workspace.proposals.get(visit.part("id"))
    tool = proposal.change.add if isinstance(proposal.change.add, Tool) else None
    live = proposal.status is _S.APPLIED
    values = {
        "proposal": proposal,
        "finding": workspace.findings.get(proposal.finding) if proposal.finding else None,
        "trials": [(each, effects_by_task(each)) for each in workspace.trials.list(proposal.id)],
        "tool": tool,
        "checks": workspace.tools.checks(proposal) if tool else (),
        "watch": visit.figures.watches.get(proposal.id) if live else None,
        "history": visit.browsing.history(proposal.id),
        "moves": TRANSITIONS[proposal.status],
        "needs_regression": gate.needs_regression(proposal),
        "needs_waiver": gate.needs_regression(proposal) and proposal.regression is Checks.EMPTY,
        "following": _following(visit.lists.waiting, proposal),
        "state": visit.states([proposal]).get(proposal.id),
        "problem": None,
        "question": None,
    }
    return Page("proposal.html", values | _preview(workspace, proposal) | outcome, status)


def _following(queued: list[Proposal], proposal: Proposal) -> str | None:
    """The next one that waits, going round."""
    waiting = [each.id for each in queued]
    place = waiting.index(proposal.id) if proposal.id in waiting else len(waiting)
    return next(iter(waiting[place + 1 :] + waiting[:place]), None)


def _preview(workspace: Workspace, proposal: Proposal) -> dict[str, object]:
    try:
        to_come = proposal.needs_action
        return {"edits": workspace.proposals.preview(proposal.id) if to_come else [], "stuck": None}
    except WoodshedError as error:
        return {"edits": [], "stuck": str(error)}


class _Questions:
    """Says yes to the very questions that the visitor has agreed to, and keeps the next one."""

    def __init__(self, agreed: list[str]) -> None:
        self.agreed = agreed
        self.text: str | None = None

    def __call__(self, question: str) -> bool:
        if fingerprint(question) in self.agreed:
            return True
        self.text = question
        self.agreed = [*self.agreed, fingerprint(question)]
        return False


def decide(visit: Visit) -> Page | Response:
    questions = _Questions(visit.form.getlist("agreed"))
    try:
        decided = _act(visit, questions)
    except WoodshedError as error:
        if isinstance(error, RefusedError) and questions.text:
            return show(visit, question=questions)
        return show(visit, status_of(error), problem=str(error))
    return see(f"/review/{decided.id}")


def _act(visit: Visit, confirm: _Questions) -> Proposal:
    proposals, key, form = visit.acting().proposals, visit.part("id"), visit.form
    note = form.get("note", "").strip()
    match visit.part("choice"):
        case "approve":
            if not (digest := form.get("digest")):
                raise UsageError("An approval must name the change that was shown.")
            waived = "without_regression" in form
            return proposals.approve(
                key, note=note or None, digest=digest, without_regression=waived
            )
        case "reject":
            return proposals.reject(key, note=note or None)
        case "ask":
            asked = proposals.ask(key, note)
            try:
                return proposals.answer(asked.id)
            except WoodshedError as error:
                raise WoodshedError(
                    f"Your question is on record. No answer came: {error}"
                ) from error
        case "apply":
            return proposals.apply(key, confirm=confirm).proposal
        case "rollback":
            return proposals.rollback(key, confirm=confirm).proposal
        case "reopen":
            return proposals.reopen(key)
    raise UsageError("That is nothing that can be done to a proposal.")


ROUTES = [
    page("/review", queue),
    page("/review/{id}", show),
    action("/review/{id}/{choice}", decide),
]

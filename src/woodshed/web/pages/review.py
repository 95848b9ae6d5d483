"""The review queue. Each decision goes through the API, and so the gate, as a command's does."""

from starlette.responses import Response

from woodshed import Workspace
from woodshed.core import gate
from woodshed.core.components import Tool
from woodshed.core.errors import RefusedError, UsageError, WoodshedError
from woodshed.core.fix_forms import FIELDS
from woodshed.core.proposals import TRANSITIONS, Author, Checks, Proposal, ProposalStatus
from woodshed.core.records import fingerprint
from woodshed.core.task_effects import effects_by_task
from woodshed.loop.apply.stage import Applied
from woodshed.web.pages.findings import rate_over_time
from woodshed.web.routing import Page, PageRequest, action, page, see, status_of

_S = ProposalStatus
_STAGES = {
    "": ("To decide", (_S.PENDING, _S.NEEDS_INFO, _S.APPROVED)),
    "applied": ("Applied", (_S.APPLIED,)),
    "closed": ("Closed", (_S.REJECTED, _S.ROLLED_BACK, _S.SUPERSEDED)),
}


def queue(request: PageRequest, error: WoodshedError | None = None) -> Page:
    proposals = request.lists.proposals
    stages = {
        key: (label, [each for each in proposals if each.status in statuses])
        for key, (label, statuses) in _STAGES.items()
    }
    stage = request.query("stage") if request.query("stage") in stages else ""
    shown, more = request.rows(stages[stage][1])
    values = {
        "stages": stages,
        "stage": stage,
        "shown": shown,
        "more": more,
        "states": request.states(shown),
        "problem": error and str(error),
    }
    return Page("review.html", values, status_of(error) if error else 200)


def show(request: PageRequest, status: int = 200, **outcome: object) -> Page:
    workspace = request.workspace
    proposal = workspace.proposals.get(request.part("id"))
    tool = proposal.change.add if isinstance(proposal.change.add, Tool) else None
    live = proposal.status is _S.APPLIED
    finding = workspace.findings.get(proposal.finding) if proposal.finding else None
    by_rule = finding.fix if finding and proposal.author is Author.RULE else None
    values: dict[str, object] = {
        "proposal": proposal,
        "finding": finding,
        "backtest": proposal.backtest or (by_rule and by_rule.backtest),
        "overlaps": workspace.proposals.overlaps(proposal.id) if proposal.needs_action else [],
        "rewordable": proposal.change.add and proposal.change.kind in FIELDS,
        "trials": [(each, effects_by_task(each)) for each in workspace.trials.list(proposal.id)],
        "tool": tool,
        "checks": workspace.tools.checks(proposal) if tool else (),
        "watch": request.figures.watches.get(proposal.id) if live else None,
        "history": request.browsing.history(proposal.id),
        "moves": TRANSITIONS[proposal.status],
        "needs_regression": gate.needs_regression(proposal),
        "needs_waiver": gate.needs_regression(proposal) and proposal.regression is Checks.EMPTY,
        "following": _following(request.lists.waiting, proposal),
        "state": workspace.proposals.state(proposal.id) if live else None,
        "problem": None,
        "question": None,
        "notes": (),
    }
    values |= rate_over_time(request, finding if live else None) | _preview(workspace, proposal)
    return Page("proposal.html", values | outcome, status)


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


def decide(request: PageRequest) -> Page | Response:
    questions = _Questions(request.form.getlist("agreed"))
    try:
        done = _act(request, questions)
    except WoodshedError as error:
        if isinstance(error, RefusedError) and questions.text:
            return show(request, question=questions)
        return show(request, status_of(error), problem=str(error))
    if isinstance(done, Proposal):
        return see(f"/review/{done.id}")
    return show(request, notes=done.notes) if done.notes else see(f"/review/{done.proposal.id}")


def _act(request: PageRequest, confirm: _Questions) -> Proposal | Applied:
    proposals, key, form = request.acting().proposals, request.part("id"), request.form
    note = form.get("note", "").strip()
    match request.part("choice"):
        case "approve":
            return _approve(request, note)
        case "approve-and-apply":
            # After a question, this is asked for again, and the approval stands by then.
            if not (confirm.agreed and proposals.get(key).status is _S.APPROVED):
                _approve(request, note)
            return proposals.apply(key, confirm=confirm)
        case "answer":
            return proposals.reply(key, note)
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
            return proposals.apply(key, confirm=confirm)
        case "rollback":
            return proposals.rollback(key, confirm=confirm)
        case "reopen":
            return proposals.reopen(key)
    raise UsageError("That is nothing that can be done to a proposal.")


def _approve(request: PageRequest, note: str) -> Proposal:
    if not (digest := request.form.get("digest")):
        raise UsageError("An approval must name the change that was shown.")
    waived = "without_regression" in request.form
    return request.acting().proposals.approve(
        request.part("id"), note=note or None, digest=digest, without_regression=waived
    )


def reject_chosen(request: PageRequest) -> Page | Response:
    chosen, note = request.form.getlist("chosen"), request.form.get("note", "").strip()
    try:
        if not chosen:
            raise UsageError("Tick the fixes to reject first.")
        request.acting().proposals.reject_many(chosen, note=note or None)
    except WoodshedError as error:
        return queue(request, error)
    return see("/review")


ROUTES = [
    action("/review", reject_chosen),
    page("/review", queue),
    page("/review/{id}", show),
    action("/review/{id}/{choice}", decide),
]

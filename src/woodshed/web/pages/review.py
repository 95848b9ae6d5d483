"""The review queue. Each decision goes through the API, and so the gate, as a command's does."""

from starlette.responses import Response

from woodshed import Workspace
from woodshed.core import gate
from woodshed.core.components import Tool
from woodshed.core.errors import RefusedError, UsageError, WoodshedError
from woodshed.core.fix_forms import FIELDS
from woodshed.core.proposals import TRANSITIONS, Author, Checks, Proposal, ProposalStatus
from woodshed.core.records import fingerprint
from woodshed.core.statistics.by_task import effects_by_task
from woodshed.loop.apply.stage import Applied
from woodshed.web.pages.findings import rate_over_time
from woodshed.web.visits import Page, Visit, action, page, see, status_of

_S = ProposalStatus
_STAGES = {
    "": ("To decide", (_S.PENDING, _S.NEEDS_INFO, _S.APPROVED)),
    "applied": ("Applied", (_S.APPLIED,)),
    "closed": ("Closed", (_S.REJECTED, _S.ROLLED_BACK, _S.SUPERSEDED)),
}


def queue(visit: Visit, error: WoodshedError | None = None) -> Page:
    proposals = visit.lists.proposals
    stages = {
        key: (label, [each for each in proposals if each.status in statuses])
        for key, (label, statuses) in _STAGES.items()
    }
    stage = visit.query("stage") if visit.query("stage") in stages else ""
    shown, more = visit.rows(stages[stage][1])
    values = {
        "stages": stages,
        "stage": stage,
        "shown": shown,
        "more": more,
        "states": visit.states(shown),
        "problem": error and str(error),
    }
    return Page("review.html", values, status_of(error) if error else 200)


def show(visit: Visit, status: int = 200, **outcome: object) -> Page:
    workspace = visit.workspace
    proposal = workspace.proposals.get(visit.part("id"))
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
        "watch": visit.figures.watches.get(proposal.id) if live else None,
        "history": visit.browsing.history(proposal.id),
        "moves": TRANSITIONS[proposal.status],
        "needs_regression": gate.needs_regression(proposal),
        "needs_waiver": gate.needs_regression(proposal) and proposal.regression is Checks.EMPTY,
        "following": _following(visit.lists.waiting, proposal),
        "state": workspace.proposals.state(proposal.id) if live else None,
        "problem": None,
        "question": None,
        "notes": (),
    }
    values |= rate_over_time(visit, finding if live else None) | _preview(workspace, proposal)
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


def decide(visit: Visit) -> Page | Response:
    questions = _Questions(visit.form.getlist("agreed"))
    try:
        done = _act(visit, questions)
    except WoodshedError as error:
        if isinstance(error, RefusedError) and questions.text:
            return show(visit, question=questions)
        return show(visit, status_of(error), problem=str(error))
    if isinstance(done, Proposal):
        return see(f"/review/{done.id}")
    return show(visit, notes=done.notes) if done.notes else see(f"/review/{done.proposal.id}")


def _act(visit: Visit, confirm: _Questions) -> Proposal | Applied:
    proposals, key, form = visit.acting().proposals, visit.part("id"), visit.form
    note = form.get("note", "").strip()
    match visit.part("choice"):
        case "approve":
            return _approve(visit, note)
        case "approve-and-apply":
            # After a question, this is asked for again, and the approval stands by then.
            if not (confirm.agreed and proposals.get(key).status is _S.APPROVED):
                _approve(visit, note)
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


def _approve(visit: Visit, note: str) -> Proposal:
    if not (digest := visit.form.get("digest")):
        raise UsageError("An approval must name the change that was shown.")
    waived = "without_regression" in visit.form
    return visit.acting().proposals.approve(
        visit.part("id"), note=note or None, digest=digest, without_regression=waived
    )


def reject_chosen(visit: Visit) -> Page | Response:
    chosen, note = visit.form.getlist("chosen"), visit.form.get("note", "").strip()
    try:
        if not chosen:
            raise UsageError("Tick the fixes to reject first.")
        visit.acting().proposals.reject_many(chosen, note=note or None)
    except WoodshedError as error:
        return queue(visit, error)
    return see("/review")


ROUTES = [
    action("/review", reject_chosen),
    page("/review", queue),
    page("/review/{id}", show),
    action("/review/{id}/{choice}", decide),
]

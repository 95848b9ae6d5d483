"""Gives a model the findings that rules left without a fix."""

from collections.abc import Callable, Sequence

from woodshed.context import Context
from woodshed.context.models import configured_model, job_budget, open_backend, open_model
from woodshed.core.components import ComponentKind
from woodshed.core.findings import Finding, FindingKind, FindingStatus, Severity
from woodshed.core.models import Backend, Model, ModelError
from woodshed.core.proposals import Author, Proof, Proposal, ProposalStatus
from woodshed.loop.propose import by_model
from woodshed.loop.propose.stage import Draft, Proposer
from woodshed.store import proposals, root_causes
from woodshed.store.database import Transaction

_MAX_FINDINGS = 5
_TURNED_DOWN = (ProposalStatus.REJECTED, ProposalStatus.ROLLED_BACK)


def with_model(
    context: Context,
    proposer: Callable[[Transaction], Proposer],
    found: Sequence[Finding],
    drafts: list[Draft],
    model: str | Backend | None,
    kind: ComponentKind | None,
    named: bool,
) -> list[Draft]:
    """`drafts` with the model's own. A finding whose fix was turned down gets another only if it
    is `named`, so rejections stick."""
    if not (model or configured_model(context)):
        return drafts
    own = {each.id: [one for one in drafts if one.finding == each.id] for each in found}
    wanting = [each for each in found if _wants_model(each, own[each.id], kind, named)]
    if not wanting:
        return drafts
    backend = open_backend(context, model) if model is None or isinstance(model, str) else model
    budget = job_budget(context)
    for finding in wanting[:_MAX_FINDINGS]:
        opened = open_model(context, backend, purpose="draft", subject=finding.id, budget=budget)
        try:
            draft = _draft(context, opened, finding, own[finding.id])
        except ModelError as error:
            if named:
                raise
            own[finding.id].append(Draft(finding=finding.id, reason=str(error)))
            break
        if draft is None:
            reason = f"{opened.name} sees no instruction that would help."
            own[finding.id] = [Draft(finding=finding.id, reason=reason)]
            continue
        with context.store.write() as db:
            own[finding.id] = [proposer(db).file(finding, draft)]
    return [draft for each in own.values() for draft in each]


def _wants_model(
    finding: Finding, drafts: Sequence[Draft], kind: ComponentKind | None, named: bool
) -> bool:
    standing = [each.proposal for each in drafts if each.proposal]
    if finding.kind is FindingKind.STRATEGY:
        return any(map(_unworded, standing))
    if finding.status is not FindingStatus.OPEN or kind not in (None, ComponentKind.LESSON):
        return False
    if standing:
        return (
            named and finding.is_problem and all(each.status in _TURNED_DOWN for each in standing)
        )
    worth_it = named or finding.severity is not Severity.LOW
    return finding.is_problem and finding.fix is None and worth_it


def _unworded(proposal: Proposal) -> bool:
    untouched = proposal.waiting and not proposal.decisions and proposal.evidence is Proof.UNTESTED
    return (
        untouched and proposal.author is Author.RULE and proposal.change.kind is ComponentKind.PLAN
    )


def _draft(
    context: Context, model: Model, finding: Finding, drafts: Sequence[Draft]
) -> Proposal | None:
    if finding.kind is FindingKind.STRATEGY:
        mined = next(each.proposal for each in drafts if each.proposal and _unworded(each.proposal))
        return by_model.word_plan(model, finding, mined)
    with context.store.read() as db:
        earlier = proposals.everything(db, finding.projects)
        causes = root_causes.everything(db, finding.projects)
    return by_model.draft_lesson(model, finding, earlier, causes)

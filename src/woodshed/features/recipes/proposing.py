"""Turns what a role learned into proposals. They wait at the same gate as any other."""

from woodshed.core.components import Component
from woodshed.core.components.adapter import Adapter
from woodshed.core.models import ModelError
from woodshed.core.profiles import Change
from woodshed.core.proposals import Author, Checks, Proposal, ProposalStatus, Risk
from woodshed.core.records import fingerprint, now
from woodshed.features.recipes import buffer
from woodshed.features.recipes.state import Member, RecipeState
from woodshed.integrations.models.adapters import folder_of
from woodshed.store import proposals


def propose(state: RecipeState, member: Member) -> list[Proposal]:
    """One for each component that the candidate has and the live profile lacks."""
    gained = (each for each in member.candidate.components if each not in member.live.components)
    drafts = [_draft(state, member, each) for each in gained]
    with state.services.store.write() as db:
        known = {each.id: each for each in proposals.everything(db)}
        for draft in drafts:
            if draft.id not in known:
                proposals.queue(db, draft, state.services.machine.user)
    # The same change may have been proposed before, and a rejection sticks.
    filed = (known.get(each.id, each) for each in drafts)
    return [each for each in filed if each.status is ProposalStatus.PENDING]


def _draft(state: RecipeState, member: Member, component: Component) -> Proposal:
    replaced = next((each for each in member.live.components if each.id == component.id), None)
    change = Change(add=component, remove=replaced)
    risk, reason, checks = Risk.LOW, "It adds text to one role's prompt.", Checks.NOT_RUN
    if isinstance(component, Adapter):
        flaw = _flaw(state, member, component)
        risk, checks = Risk.HIGH, Checks.FAILED if flaw else Checks.PASSED
        reason = flaw or "Weights can change any reply, and nobody can read them."
    return Proposal(
        id=fingerprint("recipe", member.live.name, change),
        profile=member.live.name,
        change=change,
        title=f"Teach {member.name} {member.role.learning_domain}: {component.kind}",
        rationale=f"From the recipe {state.recipe.name}. {state.result(member).reasoning}",
        risk=risk,
        risk_reason=reason,
        created_at=now(),
        author=Author.AGENT,
        projects=(state.run.project,),
        checks=checks,
    )


def _flaw(state: RecipeState, member: Member, adapter: Adapter) -> str | None:
    """An adapter that continues an older one inherits its data, and the exercises may be newer."""
    if not buffer.reserved(state, member).isdisjoint(adapter.manifest.requests):
        return "It was trained on requests that are held out to judge it."
    try:
        folder_of(adapter, state.services.store.folder)
    except ModelError as error:
        return str(error)
    return None

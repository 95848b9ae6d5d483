"""Approves in an owner's name, as far as they have allowed it.

The policy is in the journal, and not in the repository's settings, which an agent can edit and a
clone brings along.
"""

from msgspec.structs import replace

from woodshed.core import autonomy, gate
from woodshed.core.autonomy import Trust
from woodshed.core.components import ComponentKind
from woodshed.core.errors import UsageError
from woodshed.core.machine import Machine
from woodshed.core.proposals import Choice, Decision, Proposal, ProposalStatus, moved
from woodshed.core.records import now
from woodshed.store import journal, proposals
from woodshed.store.database import Store, Transaction

_ACTOR = "autonomy"


def set_policy(store: Store, machine: Machine, profile: str, needed: int | None) -> Trust:
    gate.require_person(machine.environment)
    if needed is not None and needed < 1:
        raise UsageError(f"Autonomy needs at least 1 approval by a person, not {needed}.")
    with store.write() as db:
        journal.add(db, machine.user, "autonomy.set", _subject(profile), approvals=needed)
        return trust(db, profile)


def trust(db: Transaction, profile: str) -> Trust:
    policy = max(journal.entries(db, _subject(profile)), key=lambda each: each.at, default=None)
    lessons = [
        each
        for each in proposals.everything(db)
        if each.profile == profile and each.change.kind is ComponentKind.LESSON
    ]
    # From the journal, since a proposal that is reopened no longer shows its rollback.
    history = (
        entry for each in lessons if each.applied_at for entry in journal.entries(db, each.id)
    )
    withdrawn = max((e.at for e in history if e.action == "proposal.rolled_back"), default=None)
    return Trust(
        profile=profile,
        needed=policy.details["approvals"] if policy else None,
        approvals=autonomy.approvals(lessons, withdrawn),
        withdrawn_at=withdrawn,
    )


def approve(store: Store, proposal_id: str) -> Proposal | None:
    """None if it is left to a person."""
    with store.write() as db:
        proposal = proposals.find(db, proposal_id)
        if not autonomy.may_apply_itself(proposal):
            return None
        if not (record := trust(db, proposal.profile)).granted:
            return None
        if proposal.status is not ProposalStatus.PENDING:
            return proposal if proposal.status is ProposalStatus.APPROVED else None
        decision = Decision(
            choice=Choice.APPROVE,
            by=_ACTOR,
            at=now(),
            digest=proposal.digest,
            note=f"Proven and low in risk. People have approved {record.approvals} like it.",
            automatic=True,
        )
        gate.check_approval(proposal, decision)
        approved = replace(moved(proposal, ProposalStatus.APPROVED), decisions=(decision,))
        proposals.put(db, approved, _ACTOR, "approved", note=decision.note)
    return approved


def _subject(profile: str) -> str:
    return f"autonomy of {profile}"

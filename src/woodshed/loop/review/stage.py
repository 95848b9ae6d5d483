"""Records a person's decision on a proposal."""

from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core import gate
from woodshed.core.errors import RefusedError, UsageError
from woodshed.core.machine import Machine
from woodshed.core.proposals import Choice, Decision, Proposal, ProposalStatus, moved
from woodshed.core.records import now
from woodshed.core.text import excerpt
from woodshed.store import installations, proposals
from woodshed.store.database import Store, Transaction

_LEADS_TO = {
    Choice.APPROVE: ProposalStatus.APPROVED,
    Choice.REJECT: ProposalStatus.REJECTED,
    Choice.ASK: ProposalStatus.NEEDS_INFO,
    Choice.ANSWER: ProposalStatus.PENDING,
    Choice.REOPEN: ProposalStatus.PENDING,
}


def decide(
    store: Store,
    machine: Machine,
    proposal_id: str,
    choice: Choice,
    *,
    note: str | None = None,
    digest: str | None = None,
    without_regression: bool = False,
) -> Proposal:
    """`digest` is that of the change which the person saw. Without it, the present one."""
    gate.require_person(machine.environment)
    if choice is Choice.ASK and not (note and note.strip()):
        raise UsageError("A question needs some text.")
    with store.write() as db:
        return _decide(db, machine.user, proposal_id, choice, note, digest, without_regression)


def reject_many(
    store: Store, machine: Machine, proposal_ids: Sequence[str], note: str | None
) -> list[Proposal]:
    """All of them, or none."""
    gate.require_person(machine.environment)
    with store.write() as db:
        ids = dict.fromkeys(proposals.find(db, each).id for each in proposal_ids)
        return [_decide(db, machine.user, each, Choice.REJECT, note) for each in ids]


def _decide(
    db: Transaction,
    user: str,
    proposal_id: str,
    choice: Choice,
    note: str | None,
    digest: str | None = None,
    without_regression: bool = False,
) -> Proposal:
    proposal = proposals.find(db, proposal_id)
    decided = moved(proposal, _LEADS_TO[choice])
    decision = Decision(
        choice=choice,
        by=user,
        at=now(),
        digest=digest or proposal.digest,
        note=note and excerpt(note, 20_000),
        without_regression=without_regression,
    )
    if choice is Choice.APPROVE:
        gate.check_approval(proposal, decision)
    elif installations.get(db, proposal.id):
        raise RefusedError(
            f"An `apply` of {proposal.id} was cut short. "
            f"Undo it first with `woodshed rollback {proposal.id}`."
        )
    decided = replace(decided, decisions=(*proposal.decisions, decision))
    verb = "reopened" if choice is Choice.REOPEN else decided.status.value
    proposals.put(db, decided, user, verb, note=decision.note)
    return decided

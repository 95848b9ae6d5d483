"""A person dismisses a finding, or says that its cause is gone."""

from datetime import datetime

from msgspec.structs import replace

from woodshed.core.findings import Finding, FindingStatus
from woodshed.core.proposals import ProposalStatus, moved
from woodshed.core.records import fingerprint, now
from woodshed.core.runs import Feedback, Judge
from woodshed.core.text import excerpt
from woodshed.store import feedback, findings, journal, proposals
from woodshed.store.database import Store, Transaction


def set_status(
    store: Store, finding_id: str, status: FindingStatus, user: str, reason: str | None
) -> Finding:
    """Closing a finding withdraws the proposals that wait on it. Reopening brings them back."""
    at, closing = now(), status is not FindingStatus.OPEN
    reason = reason and excerpt(reason, 20_000)
    with store.write() as db:
        stored = findings.everything(db)[findings.find(db, finding_id).id]
        finding = replace(stored.finding, status=status)
        findings.put(db, [replace(stored, finding=finding, closed_at=at if closing else None)])
        journal.add(
            db, user, f"finding.{status if closing else 'reopened'}", finding.id, why=reason
        )
        if closing:
            judgement = Feedback(
                id=fingerprint(finding.id, user, at, length=16),
                judge=Judge.PERSON,
                name="dismissal" if status is FindingStatus.DISMISSED else "resolution",
                score=float(status is FindingStatus.RESOLVED),
                raw=status.value,
                at=at,
                finding=finding.id,
                comment=reason,
                author=user,
            )
            feedback.put(db, [judgement])
            for proposal in proposals.everything(db):
                if proposal.finding == finding.id and proposal.waiting:
                    proposals.supersede(db, proposal, user)
        elif stored.closed_at:
            _restore_proposals(db, finding.id, stored.closed_at, user)
    return finding


def _restore_proposals(db: Transaction, finding_id: str, closed_at: datetime, user: str) -> None:
    """Those that the closing withdrew, and not those that were outdated before it."""
    for proposal in proposals.everything(db):
        if proposal.finding == finding_id and proposal.status is ProposalStatus.SUPERSEDED:
            last = journal.latest(db, proposal.id)
            if last and last.at >= closed_at:
                proposals.put(db, moved(proposal, ProposalStatus.PENDING), user, "reopened")

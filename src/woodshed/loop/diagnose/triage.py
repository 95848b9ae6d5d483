"""A person dismisses a finding, or says that its cause is gone."""

from msgspec.structs import replace

from woodshed.core.findings import Finding, FindingStatus
from woodshed.core.proposals import ProposalStatus, moved
from woodshed.core.records import fingerprint, now
from woodshed.core.runs import Feedback, Judge
from woodshed.core.text import excerpt
from woodshed.store import feedback, findings, journal, proposals
from woodshed.store.database import Store


def set_status(
    store: Store, finding_id: str, status: FindingStatus, user: str, reason: str | None
) -> Finding:
    """Closing a finding withdraws the proposals that wait on it."""
    at, closing = now(), status is not FindingStatus.OPEN
    reason = reason and excerpt(reason, 20_000)
    with store.write() as db:
        finding = replace(findings.find(db, finding_id), status=status)
        stored = findings.everything(db)[finding.id]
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
                    proposals.put(
                        db, moved(proposal, ProposalStatus.SUPERSEDED), user, "superseded"
                    )
    return finding

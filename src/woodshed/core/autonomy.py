"""When a lesson may go live with no person in the loop. It is off until an owner turns it on."""

from collections.abc import Iterable
from datetime import datetime

from woodshed.core.components import Lesson
from woodshed.core.proposals import Author, Checks, Choice, Proof, Proposal, ProposalStatus, Risk
from woodshed.core.records import Record


class Trust(Record, frozen=True, kw_only=True):
    profile: str
    needed: int | None
    """The approvals that the owner asks for. None while autonomy is off."""
    approvals: int
    """Of low-risk lessons that are still live, by a person, since the last rollback."""
    withdrawn_at: datetime | None = None

    @property
    def granted(self) -> bool:
        return self.needed is not None and self.approvals >= self.needed


def is_low_risk_lesson(proposal: Proposal) -> bool:
    """A new one that a rule drafted from what was seen to work. Length is no measure of risk."""
    new = isinstance(proposal.change.add, Lesson) and proposal.change.remove is None
    return new and proposal.risk is Risk.LOW and proposal.author is Author.RULE


def may_apply_itself(proposal: Proposal) -> bool:
    """Once a person has had a word on it, the decision stays theirs."""
    proven = proposal.evidence is Proof.IMPROVED
    replayed = proposal.regression in (Checks.PASSED, Checks.EMPTY)
    untouched = all(each.automatic for each in proposal.decisions)
    return is_low_risk_lesson(proposal) and proven and replayed and untouched


def approvals(proposals: Iterable[Proposal], since: datetime | None) -> int:
    """Automatic ones do not count, or trust would feed itself."""
    live = (each for each in proposals if each.status is ProposalStatus.APPLIED)
    last_words = (each.decisions[-1] for each in live if is_low_risk_lesson(each))
    return sum(
        each.choice is Choice.APPROVE and not each.automatic and (since is None or each.at > since)
        for each in last_words
    )

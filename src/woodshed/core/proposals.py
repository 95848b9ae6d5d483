"""An exact change to a profile, and the one table of what may happen to it."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum

from msgspec.structs import replace

from woodshed.core.components import Edit
from woodshed.core.digests import digest_of
from woodshed.core.errors import RefusedError
from woodshed.core.findings import BackTest
from woodshed.core.profiles import Change, diff
from woodshed.core.records import Record


class ProposalStatus(StrEnum):
    PENDING = "pending"
    NEEDS_INFO = "needs_info"
    APPROVED = "approved"
    REJECTED = "rejected"
    APPLIED = "applied"
    ROLLED_BACK = "rolled_back"
    SUPERSEDED = "superseded"


class Proof(StrEnum):
    """A proposal's evidence: `UNTESTED`, or the outcome of its latest trial."""

    UNTESTED = "untested"
    IMPROVED = "improved"
    NO_WORSE = "no_worse"
    INCONCLUSIVE = "inconclusive"
    REGRESSED = "regressed"
    INVALID = "invalid"


class Checks(StrEnum):
    """How a change fared in its own checks, or in the regression tasks."""

    NOT_RUN = "not_run"
    EMPTY = "empty"
    """There was nothing to run, which is no pass."""
    PASSED = "passed"
    FAILED = "failed"


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Author(StrEnum):
    RULE = "rule"
    MODEL = "model"
    PERSON = "person"
    AGENT = "agent"
    """The agent that the change is for."""


class Choice(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    ASK = "ask"
    ANSWER = "answer"
    REOPEN = "reopen"
    EDIT = "edit"
    """A person wrote or reworded it."""


class Decision(Record, frozen=True, kw_only=True):
    choice: Choice
    by: str
    at: datetime
    digest: str
    """Of the change that was shown. If the change moves on, the decision does not follow."""
    note: str | None = None
    without_regression: bool = False
    automatic: bool = False
    """Made under an owner's policy, and not by a person."""


class Proposal(Record, frozen=True, kw_only=True):
    id: str
    profile: str
    change: Change
    title: str
    rationale: str
    risk: Risk
    risk_reason: str
    created_at: datetime
    author: Author = Author.RULE
    finding: str | None = None
    projects: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()
    """The runs that inspired it, and so cannot prove it."""
    status: ProposalStatus = ProposalStatus.PENDING
    evidence: Proof = Proof.UNTESTED
    checks: Checks = Checks.NOT_RUN
    regression: Checks = Checks.NOT_RUN
    decisions: tuple[Decision, ...] = ()
    applied_at: datetime | None = None
    backtest: BackTest | None = None
    """Of a person's own text. A rule's is on its finding's fix."""

    @property
    def digest(self) -> str:
        return digest_of(self.profile, self.change)

    @property
    def diff(self) -> str:
        label = f"{self.profile}: {self.change.kind}"
        before, after = self.change.remove, self.change.add
        if isinstance(after, Edit) and before is None:
            return after.describe()
        return diff([before] if before else [], [after] if after else [], (label, label))

    @property
    def needs_action(self) -> bool:
        """It waits for a decision, or to be applied."""
        return self.waiting or self.status is ProposalStatus.APPROVED

    @property
    def waiting(self) -> bool:
        return self.status in (ProposalStatus.PENDING, ProposalStatus.NEEDS_INFO)


_S = ProposalStatus
TRANSITIONS: dict[ProposalStatus, set[ProposalStatus]] = {
    _S.PENDING: {_S.NEEDS_INFO, _S.APPROVED, _S.REJECTED, _S.SUPERSEDED},
    _S.NEEDS_INFO: {_S.PENDING, _S.NEEDS_INFO, _S.APPROVED, _S.REJECTED, _S.SUPERSEDED},
    _S.APPROVED: {_S.APPLIED, _S.REJECTED, _S.SUPERSEDED},
    _S.APPLIED: {_S.ROLLED_BACK},
    _S.REJECTED: {_S.PENDING},
    _S.ROLLED_BACK: {_S.PENDING},
    _S.SUPERSEDED: {_S.PENDING},
}

_WAY_OUT = {
    _S.PENDING: "Decide on it with `woodshed review {id}`.",
    _S.NEEDS_INFO: "Decide on it with `woodshed review {id}`.",
    _S.APPROVED: "Install it with `woodshed apply {id}`.",
    _S.APPLIED: "Take it back with `woodshed rollback {id}`.",
}
_REOPEN = "Bring it back with `woodshed proposals reopen {id}`."


def moved(proposal: Proposal, status: ProposalStatus) -> Proposal:
    if status not in TRANSITIONS[proposal.status]:
        was = f"is {proposal.status}, so it cannot become {status}"
        if status is proposal.status:
            was = f"is already {status}"
        way_out = _WAY_OUT.get(proposal.status, _REOPEN).format(id=proposal.id)
        raise RefusedError(f"Proposal {proposal.id} {was}. {way_out}")
    return replace(proposal, status=status)


def settled_findings(proposals: Iterable[Proposal]) -> set[str | None]:
    """Those whose fixes have all been decided on, and so need no more attention."""
    live = [each for each in proposals if each.status is not ProposalStatus.SUPERSEDED]
    return {each.finding for each in live} - {each.finding for each in live if each.needs_action}

"""Keeps the queue in step with the findings. Running it twice changes nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from woodshed.core.components import ComponentKind, Lesson
from woodshed.core.findings import Finding, FindingStatus
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Author, Proof, Proposal, ProposalStatus, moved
from woodshed.core.records import Record
from woodshed.core.settings import NotebookSettings
from woodshed.loop.propose import notebook
from woodshed.loop.propose.lessons import draft_lesson
from woodshed.store import findings, profiles, proposals
from woodshed.store.database import Transaction

_S = ProposalStatus
_TURNED_DOWN = (_S.REJECTED, _S.ROLLED_BACK)

Drafter = Callable[[Transaction, Finding], Proposal | None]
"""Drafts one kind of change for a finding, under an id that depends on those two alone."""

DRAFTERS: dict[ComponentKind, Drafter] = {
    ComponentKind.LESSON: lambda _db, finding: draft_lesson(finding),
}


class Draft(Record, frozen=True, kw_only=True):
    """What became of one finding: a proposal, or the reason for none."""

    finding: str
    proposal: Proposal | None = None
    reason: str | None = None


@dataclass
class Proposer:
    db: Transaction
    user: str
    settings: NotebookSettings
    instructions: Callable[[str], dict[str, str]]
    """The text, by path, of the instruction files that a profile's agents read."""

    def __post_init__(self) -> None:
        self._known = {each.id: each for each in proposals.everything(self.db)}

    def propose(self, ranked: Sequence[Finding], kind: ComponentKind | None = None) -> list[Draft]:
        """In order of rank, so that the best lessons get the notebook's room."""
        drafts = []
        for finding in ranked:
            if finding.status is not FindingStatus.OPEN:
                drafts.append(Draft(finding=finding.id, reason=f"The finding is {finding.status}."))
                continue
            drafters = [drafter for each, drafter in DRAFTERS.items() if kind in (None, each)]
            drafted = [each for drafter in drafters if (each := drafter(self.db, finding))]
            drafts += [self._file(finding, proposal) for proposal in drafted]
            if not drafted:
                reason = finding.no_fix or f"The evidence holds no {kind or 'fix'}."
                drafts.append(Draft(finding=finding.id, reason=reason))
        return drafts

    def withdraw_stale(self) -> None:
        """Takes what a rule drafted out of the queue, once its finding or its fix is gone."""
        live = {each.id for each in findings.current(self.db) if each.fix}
        for proposal in list(self._known.values()):
            drafted = proposal.author is Author.RULE and proposal.change.kind in DRAFTERS
            stale = proposal.finding and proposal.finding not in live and not proposal.change.remove
            if drafted and stale and proposal.waiting and not proposal.decisions:
                self._save(moved(proposal, _S.SUPERSEDED), "superseded")

    def _file(self, finding: Finding, draft: Proposal) -> Draft:
        known = self._known.get(draft.id)
        # Once a person or a trial has looked at a change, it holds still.
        seen = known and (known.decisions or known.evidence is not Proof.UNTESTED)
        if known and seen and known.status is not _S.SUPERSEDED:
            return Draft(finding=finding.id, proposal=known)
        twin = self._twin(draft)
        reason = None if twin else self._objection(finding, draft)
        if twin or reason:
            if known and known.waiting:
                self._save(moved(known, _S.SUPERSEDED), "superseded", why=reason or "a duplicate")
            return Draft(finding=finding.id, proposal=twin, reason=reason)
        if known:
            draft = replace(draft, created_at=known.created_at, decisions=known.decisions)
            if draft.digest == known.digest:
                draft = replace(draft, evidence=known.evidence, regression=known.regression)
        if draft != known:
            self._save(draft, "revised" if known else "drafted", diff=draft.diff)
        return Draft(finding=finding.id, proposal=draft)

    def _twin(self, draft: Proposal) -> Proposal | None:
        """Another proposal of the same lesson. If that one was turned down, so is this one."""
        lesson = draft.change.add
        for other in self._known.values():
            twin = other.change.add
            if other.id == draft.id or other.status is _S.SUPERSEDED:
                continue
            if not (isinstance(lesson, Lesson) and isinstance(twin, Lesson)):
                continue
            decided = other.status in (*_TURNED_DOWN, _S.APPLIED, _S.APPROVED)
            same_runs = decided and not set(other.runs).isdisjoint(draft.runs)
            same_reach = other.profile in (draft.profile, PERSONAL)
            if (same_reach or same_runs) and notebook.same_lesson(lesson.text, twin.text):
                return other
        return None

    def _objection(self, finding: Finding, draft: Proposal) -> str | None:
        lesson = draft.change.add
        if not isinstance(lesson, Lesson) or finding.fix is None:
            return None
        for path, text in self.instructions(draft.profile).items():
            if notebook.already_says(text, finding.fix):
                return f"{path} already says so."
        queued = [
            each.change.add
            for each in self._known.values()
            if each.profile == draft.profile and each.id != draft.id
            if (each.waiting or each.status is _S.APPROVED) and isinstance(each.change.add, Lesson)
        ]
        live = profiles.live(self.db, draft.profile).lessons
        if notebook.size([*live, *queued, lesson]) > self.settings.max_chars:
            return (
                f"The notebook is full ({self.settings.max_chars:,} characters). Reject or roll "
                "back a lesson, or raise notebook.max_chars in .woodshed/settings.toml."
            )
        return None

    def _save(self, proposal: Proposal, verb: str, **details: object) -> None:
        proposals.put(self.db, proposal, self.user, verb, **details)
        self._known[proposal.id] = proposal

"""Keeps the queue in step with the findings. Running it twice changes nothing."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from msgspec.structs import replace

from woodshed.core.components import ComponentKind, Lesson
from woodshed.core.findings import JAM_DETECTOR, Finding, FindingStatus, Fix
from woodshed.core.profiles import PERSONAL
from woodshed.core.projects import Scope, in_scope
from woodshed.core.proposals import Author, Proof, Proposal, ProposalStatus, moved
from woodshed.core.records import Record
from woodshed.core.redaction import adds_a_secret
from woodshed.core.settings import NotebookSettings
from woodshed.loop.propose import drafters, notebook
from woodshed.loop.propose.drafters import guard
from woodshed.loop.propose.ready_made import CARRIED, draft_carried
from woodshed.store import findings, profiles, proposals
from woodshed.store.database import Transaction

_S = ProposalStatus
_TURNED_DOWN = (_S.REJECTED, _S.ROLLED_BACK)

Drafter = Callable[[Transaction, Finding], Proposal | None]


@cache
def _drafters(entry: str) -> dict[ComponentKind, Drafter]:
    """Lessons first: the first proposal for a finding is the one that people see."""
    present = {each.name for each in pkgutil.iter_modules(drafters.__path__)}
    modules = {
        kind: import_module(f"{drafters.__name__}.{kind}")
        for kind in ComponentKind
        if kind in present
    }
    return {kind: getattr(each, entry) for kind, each in modules.items() if hasattr(each, entry)}


def _takes_the_place(other: Proposal, draft: Proposal) -> bool:
    """A person's own fix for the finding, or the same fix that a teammate has committed."""
    theirs, ours = other.change.add, draft.change.add
    if not (theirs and ours and theirs.kind is ours.kind) or other.status in _TURNED_DOWN:
        return False
    if other.author is Author.PERSON and other.finding and other.finding == draft.finding:
        return True
    in_force = other.status is _S.APPLIED and other.profile == draft.profile
    return in_force and theirs.describe() == ours.describe()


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
        self._drafted: dict[tuple[str, ComponentKind], Proposal | None] = {}

    def propose(self, ranked: Sequence[Finding], kind: ComponentKind | None = None) -> list[Draft]:
        """In order of rank, so that the best lessons get the notebook's room."""
        for retirement in guard.retirements(self.db):
            if retirement.id not in self._known:
                self._queue(retirement)
        drafts = []
        for finding in ranked:
            if finding.status is not FindingStatus.OPEN:
                drafts.append(Draft(finding=finding.id, reason=f"The finding is {finding.status}."))
                continue
            drafted = self._draft(finding, kind)
            drafts += [self.file(finding, proposal) for proposal in drafted]
            standing = [] if drafted else self._by_model(finding, kind)
            drafts += [Draft(finding=finding.id, proposal=each) for each in standing]
            if not drafted and not standing:
                reason = finding.no_fix or f"The evidence holds no {kind or 'fix'}."
                drafts.append(Draft(finding=finding.id, reason=reason))
        return drafts

    def withdraw_stale(self, scope: Scope = None) -> None:
        """Takes what a rule drafted out of the queue, once its finding or its fix is gone."""
        live = {each.id: each for each in findings.current(self.db, scope)}
        for proposal in list(self._known.values()):
            if not in_scope(proposal.projects, scope):
                continue
            kind, undecided = proposal.change.kind, proposal.waiting and not proposal.decisions
            by_rule = proposal.author is Author.RULE and kind in (*_drafters("draft"), *CARRIED)
            if proposal.waiting and self._outdated(proposal):
                self._supersede(proposal)
            if not (by_rule and undecided and proposal.finding) or proposal.change.remove:
                continue
            finding = live.get(proposal.finding)
            if not (finding and (finding.detector == JAM_DETECTOR or self._draft(finding, kind))):
                self._supersede(proposal)

    def _outdated(self, proposal: Proposal) -> bool:
        """It revises a component that has since been revised in another way."""
        add, remove = proposal.change.add, proposal.change.remove
        return (
            bool(add and remove)
            and remove not in profiles.live(self.db, proposal.profile).components
        )

    def _by_model(self, finding: Finding, kind: ComponentKind | None) -> list[Proposal]:
        return [
            each
            for each in self._known.values()
            if each.finding == finding.id and each.author in (Author.MODEL, Author.PERSON)
            if each.status is not _S.SUPERSEDED and kind in (None, each.change.kind)
        ]

    def _draft(self, finding: Finding, kind: ComponentKind | None) -> list[Proposal]:
        if carried := draft_carried(finding):
            return [carried] if kind in (None, carried.change.kind) else []
        drafted: list[Proposal] = []
        for each, drafter in _drafters("draft").items():
            if kind in (None, each):
                if (finding.id, each) not in self._drafted:  # A back-test reads all history.
                    self._drafted[finding.id, each] = drafter(self.db, finding)
                drafted += filter(None, [self._drafted[finding.id, each]])
        if not drafted and kind and (on_request := _drafters("draft_on_request").get(kind)):
            return [draft] if (draft := on_request(self.db, finding)) else []
        return drafted

    def file(self, finding: Finding, draft: Proposal) -> Draft:
        """Queues a draft, unless it is known, was turned down before or has no room."""
        known = self._known.get(draft.id)
        # Once a person or a trial has looked at a change, it holds still.
        seen = known and (known.decisions or known.evidence is not Proof.UNTESTED)
        worded = known and known.author is Author.MODEL and draft.author is Author.RULE
        if known and (seen or worded) and known.status is not _S.SUPERSEDED:
            return Draft(finding=finding.id, proposal=known)
        if known and known.author is Author.PERSON:
            revived = self._known[known.id] = moved(known, _S.PENDING)
            proposals.put(self.db, revived, self.user, "reopened")
            return Draft(finding=finding.id, proposal=revived)
        twin = self._twin(draft)
        reason = None if twin else self._objection(finding, draft)
        if twin or reason:
            if known and known.waiting:
                self._supersede(known, why=reason or "a duplicate")
            return Draft(finding=finding.id, proposal=twin, reason=reason)
        if known:
            draft = replace(draft, created_at=known.created_at, decisions=known.decisions)
            if draft.digest == known.digest:
                draft = replace(draft, evidence=known.evidence, regression=known.regression)
        if draft != known:
            self._queue(draft)
        return Draft(finding=finding.id, proposal=draft)

    def _twin(self, draft: Proposal) -> Proposal | None:
        """Another proposal of the same lesson. If that one was turned down, so is this one."""
        lesson = draft.change.add
        for other in self._known.values():
            twin = other.change.add
            if other.id == draft.id or other.status is _S.SUPERSEDED:
                continue
            if other.change == draft.change and other.profile == draft.profile:
                return other
            if _takes_the_place(other, draft):
                return other
            if not (isinstance(lesson, Lesson) and isinstance(twin, Lesson)):
                continue
            decided = other.status in (*_TURNED_DOWN, _S.APPLIED, _S.APPROVED)
            same_runs = decided and not set(other.runs).isdisjoint(draft.runs)
            same_reach = other.profile in (draft.profile, PERSONAL)
            if (same_reach or same_runs) and notebook.same_lesson(lesson.text, twin.text):
                return other
            turned_down = same_runs and other.status in _TURNED_DOWN
            if turned_down and notebook.widens(lesson.text, twin.text):
                return other
        return None

    def _objection(self, finding: Finding, draft: Proposal) -> str | None:
        lesson = draft.change.add
        if adds_a_secret(draft.diff):
            return "Its text holds what looks like a secret."
        if not isinstance(lesson, Lesson):
            return None
        by_rule = finding.fix if draft.author is Author.RULE else None
        fix = by_rule or Fix(text=lesson.text, basis=draft.rationale)
        for path, text in self.instructions(draft.profile).items():
            if notebook.already_says(text, fix):
                return f"{path} already says so."
        queued = [
            each.change.add
            for each in self._known.values()
            if each.profile == draft.profile and each.id != draft.id
            if each.needs_action and isinstance(each.change.add, Lesson)
        ]
        live = profiles.live(self.db, draft.profile).lessons
        if notebook.size([*live, *queued, lesson]) > self.settings.max_chars:
            return (
                f"The notebook is full ({self.settings.max_chars:,} characters). Reject or roll "
                "back a lesson, or raise notebook.max_chars in .woodshed/settings.toml."
            )
        return None

    def _queue(self, draft: Proposal) -> None:
        verb = "revised" if draft.id in self._known else "drafted"
        proposals.queue(self.db, draft, self.user, verb)
        self._known[draft.id] = draft

    def _supersede(self, proposal: Proposal, **details: object) -> None:
        self._known[proposal.id] = proposals.supersede(self.db, proposal, self.user, **details)

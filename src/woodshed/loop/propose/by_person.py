"""Queues a fix that a person wrote or reworded."""

from dataclasses import dataclass

from msgspec.structs import replace

from woodshed.core import fix_forms
from woodshed.core.components import Component, ComponentKind
from woodshed.core.errors import RefusedError, UsageError
from woodshed.core.findings import Finding
from woodshed.core.fix_forms import FixForm
from woodshed.core.profiles import PERSONAL, Change
from woodshed.core.proposals import (
    Author,
    Checks,
    Choice,
    Decision,
    Proof,
    Proposal,
    ProposalStatus,
    Risk,
)
from woodshed.core.records import fingerprint, now
from woodshed.core.text import count, excerpt, one_line
from woodshed.store import findings, installations, profiles, proposals, trials
from woodshed.store.database import Transaction

_S = ProposalStatus
_EFFECTS = {
    ComponentKind.LESSON: "It adds a line that agents read",
    ComponentKind.GUARD: "It adds a hook that blocks a command",
    ComponentKind.HINT: "It adds a hook that speaks after a failure",
    ComponentKind.CHECK: "It adds a hook that can send the agent back to work, once",
    ComponentKind.EDIT: "It changes a line that a person wrote",
    ComponentKind.PLAN: "An agent will run these commands",
}


@dataclass(frozen=True)
class Writer:
    """`written` and `reworded` save nothing, so that the text can be back-tested before `file`."""

    db: Transaction
    user: str
    project: str
    """The one that the command runs in."""

    def start(
        self, finding: Finding | None, old: Proposal | None, kind: ComponentKind | None
    ) -> FixForm:
        """What a person's form is laid over."""
        fix = _fix_of(old) if old else None
        if old and fix and kind in (None, fix.kind):
            return fix_forms.form_of(fix, old.profile)
        form = fix_forms.suggestion(kind or ComponentKind.LESSON, finding, fix)
        # A rule's guard knows the packages in which the evidence lies.
        for other in self._rivals(finding.id if finding else None, form.kind):
            form = fix_forms.form_of(_fix_of(other), other.profile)
        personal = old.profile == PERSONAL if old else _is_personal(finding)
        return replace(form, to=PERSONAL if personal else fix_forms.PROJECT)

    def written(self, form: FixForm, finding: Finding | None, note: str | None) -> Proposal:
        if form.kind not in (None, *fix_forms.WRITABLE):
            raise UsageError("You can write a lesson, a guard, a hint or a check.")
        form = form.over(self.start(finding, None, form.kind))
        own = finding.projects[0] if finding and len(finding.projects) == 1 else self.project
        profile = PERSONAL if form.to == PERSONAL else own
        fix = fix_forms.component_of(form, "", None)
        key = fingerprint("written", profile, fix)
        if known := proposals.get(self.db, key):
            if known.change.add == replace(fix, id=key):
                return known
            key = fingerprint(key, now())
        seen = finding and f"Seen in {finding.runs} of {count(finding.of_runs, 'run')}."
        draft = Proposal(
            id=key,
            finding=finding.id if finding else None,
            profile=profile,
            projects=finding.projects if finding else () if profile == PERSONAL else (profile,),
            runs=tuple(sorted({each.run for each in finding.evidence})) if finding else (),
            change=Change(add=replace(fix, id=key)),
            title=finding.title if finding else one_line(fix.describe(), 120),
            rationale=seen or "A person wrote it, for no finding.",
            risk=Risk.MEDIUM,
            risk_reason="",
            author=Author.PERSON,
            created_at=now(),
        )
        return self._signed(draft, note)

    def reworded(self, old: Proposal, form: FixForm, note: str | None) -> Proposal:
        """An applied fix gets a new proposal that replaces it. Any other changes in place."""
        fix, finding = _fix_of(old), findings.get(self.db, old.finding) if old.finding else None
        form = form.over(self.start(finding, old, form.kind))
        profile = old.profile
        if (form.to == PERSONAL) != (profile == PERSONAL):
            profile = PERSONAL if form.to == PERSONAL else self.project
        new = fix_forms.component_of(form, fix.id, fix)
        if (new, profile) == (fix, old.profile):
            raise UsageError("Nothing was changed: the fix already reads so.")
        if profile != old.profile and (old.status is _S.APPLIED or old.change.remove):
            raise RefusedError(
                "A fix that is in force cannot move between `project` and `personal`. "
                "Roll it back first."
            )
        reach = old.projects if profile in (PERSONAL, old.profile) else (*old.projects, profile)
        draft = replace(
            old,
            profile=profile,
            projects=tuple(dict.fromkeys(reach)),
            change=replace(old.change, add=new),
            title=old.title if old.finding else one_line(new.describe(), 120),
            status=_S.PENDING,
            checks=Checks.NOT_RUN,
            regression=Checks.NOT_RUN,
            applied_at=None,
        )
        if old.status is _S.APPLIED:
            draft = self._replacing(draft, old)
        elif (
            old.author is not Author.AGENT
        ):  # One changed word does not waive the regression tasks.
            draft = replace(draft, author=Author.PERSON)
        return self._signed(replace(draft, evidence=self._evidence(draft, old)), note)

    def file(self, draft: Proposal, instead_of: Proposal | None = None) -> None:
        if instead_of and proposals.find(self.db, instead_of.id) != instead_of:
            raise RefusedError(f"Proposal {instead_of.id} has just changed. Look at it again.")
        known = proposals.get(self.db, draft.id)
        if known and installations.get(self.db, draft.id):
            raise RefusedError(
                f"An `apply` of {draft.id} was cut short. "
                f"Undo it first with `woodshed rollback {draft.id}`."
            )
        proposals.queue(self.db, draft, self.user, "reworded" if known else "written")
        replaced = draft.change.remove
        earlier = (e for e in proposals.everything(self.db) if e.waiting and e.id != draft.id)
        stale = [e for e in earlier if replaced and e.change.add and e.change.remove == replaced]
        for other in (*stale, *self._rivals(draft.finding, draft.change.kind)):
            proposals.supersede(self.db, other, self.user)

    def _replacing(self, draft: Proposal, old: Proposal) -> Proposal:
        installation = installations.get(self.db, old.id)
        profile = installation.profile if installation else old.profile
        if old.change.add not in profiles.live(self.db, profile).components:
            raise RefusedError(
                f"A later proposal replaced or removed {old.id}. `woodshed proposals` lists it."
            )
        return replace(
            draft,
            id=fingerprint("reworded", old.id, now()),
            profile=profile,
            change=replace(draft.change, remove=old.change.add),
            author=Author.PERSON,
            decisions=(),
            created_at=now(),
        )

    def _evidence(self, draft: Proposal, old: Proposal) -> Proof:
        """No verdict carries over to new words. Words that did harm stay barred, wherever put."""
        same_words = _fix_of(draft).describe() == _fix_of(old).describe()
        harmful = (same_words and old.evidence is Proof.REGRESSED) or any(
            trial.verdict and trial.verdict.outcome is Proof.REGRESSED
            for trial in trials.of_proposal(self.db, draft.id)
            if trial.proposal_digest == draft.digest
        )
        return Proof.REGRESSED if harmful else Proof.UNTESTED

    def _signed(self, draft: Proposal, note: str | None) -> Proposal:
        note = note and excerpt(note, 20_000)
        edit = Decision(choice=Choice.EDIT, by=self.user, at=now(), digest=draft.digest, note=note)
        reach = "your own runs" if draft.profile == PERSONAL else "everyone in the repository"
        return replace(
            draft,
            decisions=(*draft.decisions, edit),
            risk=Risk.MEDIUM,
            risk_reason=f"{_EFFECTS[draft.change.kind]}. It reaches {reach}.",
        )

    def _rivals(self, finding_id: str | None, kind: ComponentKind | None) -> list[Proposal]:
        """What rules drafted for the same finding, and nobody has looked at."""
        return [
            each
            for each in (proposals.everything(self.db) if finding_id else ())
            if each.finding == finding_id and each.change.add and each.change.kind is kind
            if each.waiting and each.author is Author.RULE and not each.decisions
        ]


def _fix_of(proposal: Proposal) -> Component:
    if proposal.change.add is None:
        raise UsageError(f"Proposal {proposal.id} only removes something, so it has no words.")
    return proposal.change.add


def _is_personal(finding: Finding | None) -> bool:
    if finding is None:
        return False
    return len(finding.projects) != 1 or bool(finding.fix and finding.fix.personal)

"""Proposals, as the API offers them: from draft to rollback."""

import builtins
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.stages import follow_files, installer, instructions_of, proposer
from woodshed.core import gate
from woodshed.core.callbacks import Confirm, say_no
from woodshed.core.components import ComponentKind
from woodshed.core.errors import UsageError
from woodshed.core.fix_forms import FixForm
from woodshed.core.fix_states import FixState, State
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Choice, Proposal, ProposalStatus
from woodshed.integrations.agents.instruction_files import instruction_files
from woodshed.loop.apply import sharing
from woodshed.loop.apply.edits import FileEdit
from woodshed.loop.apply.stage import Applied
from woodshed.loop.propose.retirement import cause_gone
from woodshed.loop.propose.stage import Draft
from woodshed.loop.review.stage import decide, reject_many
from woodshed.store import findings, proposals

if TYPE_CHECKING:
    from woodshed.core.models import Backend
    from woodshed.core.overlaps import Overlap


class Proposals:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[Proposal]:
        """In the order of their findings, with those that need attention first."""
        follow_files(self._context)
        scope = self._context.scope()
        with self._context.store.read() as db:
            rank = {finding.id: place for place, finding in enumerate(findings.current(db))}
            found = proposals.everything(db, scope)
        stages = [ProposalStatus.APPROVED, ProposalStatus.APPLIED]

        def order(each: Proposal) -> tuple[int, int]:
            stage = stages.index(each.status) if each.status in stages else len(stages)
            return -1 if each.waiting else stage, rank.get(each.finding or "", len(rank))

        return sorted(found, key=order)

    def queue(self, proposal_id: str | None = None) -> builtins.list[Proposal]:
        """What a person is to review: one proposal, or all that wait. Refused to an agent."""
        gate.require_person(self._context.machine.environment)
        if proposal_id is not None:
            return [self.get(proposal_id)]
        return [each for each in self.list() if each.waiting]

    def get(self, proposal_id: str) -> Proposal:
        follow_files(self._context)
        with self._context.store.read() as db:
            return proposals.find(db, proposal_id)

    def draft(
        self,
        finding_id: str | None = None,
        *,
        kind: ComponentKind | None = None,
        model: "str | Backend | None" = None,
    ) -> builtins.list[Draft]:
        """Drafts fixes for one finding, or for all. Says why where there is none.

        Where rules have no fix, the named or configured model is asked for one.
        """
        from woodshed.features.drafting.by_model import with_model

        follow_files(self._context)
        scope, drafting = self._context.scope(), proposer(self._context)
        with self._context.store.write() as db:
            found = [findings.find(db, finding_id)] if finding_id else findings.current(db, scope)
            drafts = drafting(db).propose(found, kind)
        return with_model(
            self._context, drafting, found, drafts, model, kind, named=bool(finding_id)
        )

    def states(self) -> builtins.list[FixState]:
        """How each applied fix stands in the files, then any stray lines and records."""
        return self._states(self.list())

    def check(self) -> builtins.list[FixState]:
        """The states that this checkout's own files account for. See `fails_the_check`."""
        root = self._context.root
        shared = (each for each in self.states() if each.files and not each.personal)
        return [each for each in shared if Path(each.files[0]).is_relative_to(root)]

    def state(self, proposal_id: str) -> FixState | None:
        """None unless it is applied to files on this machine."""
        proposal = self.get(proposal_id)
        if proposal.status is not ProposalStatus.APPLIED:
            return None
        return next((e for e in self._states([proposal]) if e.proposal == proposal.id), None)

    def overlaps(self, proposal_id: str) -> "builtins.list[Overlap]":
        """The instructions and applied fixes that say the same or the opposite."""
        from woodshed.loop.review.overlaps import overlaps

        context, proposal = self._context, self.get(proposal_id)
        here = context.projects()
        files = instructions_of(context, here, proposal.profile)
        reach = {PERSONAL, proposal.profile}
        if proposal.profile in (PERSONAL, *here):
            files |= {each.path: each.text for each in instruction_files(context.root)}
            reach |= set(here)
        with context.store.read() as db:
            applied = [one for one, at in sharing.live(db) if at.profile in reach]
        return overlaps(proposal, files, applied)

    def form(
        self,
        proposal_id: str | None = None,
        *,
        finding_id: str | None = None,
        kind: ComponentKind | None = None,
    ) -> FixForm:
        """To fill in for `reword` or `write`. A lesson edited by hand has its new words."""
        from woodshed.features.drafting import by_person

        gate.require_person(self._context.machine.environment)
        old = self.get(proposal_id) if proposal_id else None
        form = by_person.start(self._context, finding_id, old, kind)
        state = self.state(old.id) if old else None
        return replace(form, text=state.reads) if state and state.reads else form

    def reword(
        self,
        proposal_id: str,
        form: FixForm | str,
        *,
        note: str | None = None,
        digest: str | None = None,
    ) -> Proposal:
        """It is back-tested, and waits again. For an applied fix, a new proposal is returned."""
        from woodshed.features.drafting import by_person

        return by_person.reword(self._context, self.get(proposal_id), _as_form(form), note, digest)

    def write(
        self, form: FixForm | str, finding_id: str | None = None, *, note: str | None = None
    ) -> Proposal:
        """Queues a fix of your own, for a finding or for none. A bare text is a lesson."""
        from woodshed.features.drafting import by_person

        follow_files(self._context)
        return by_person.write(self._context, _as_form(form), finding_id, note)

    def preview(self, proposal_id: str) -> builtins.list[FileEdit]:
        """What `apply` would do to each file, from here."""
        return installer(self._context).preview(self.get(proposal_id))

    def approve(
        self,
        proposal_id: str,
        *,
        note: str | None = None,
        digest: str | None = None,
        without_regression: bool = False,
    ) -> Proposal:
        """Give the `digest` of the change that was shown, and a changed proposal is refused."""
        return decide(
            self._context.store,
            self._context.machine,
            proposal_id,
            Choice.APPROVE,
            note=note,
            digest=digest,
            without_regression=without_regression,
        )

    def reject(self, proposal_id: str, *, note: str | None = None) -> Proposal:
        return self._decide(proposal_id, Choice.REJECT, note)

    def reject_many(
        self, proposal_ids: Sequence[str], *, note: str | None = None
    ) -> builtins.list[Proposal]:
        """All of them, or none."""
        return reject_many(self._context.store, self._context.machine, proposal_ids, note)

    def ask(self, proposal_id: str, question: str) -> Proposal:
        return self._decide(proposal_id, Choice.ASK, question)

    def answer(self, proposal_id: str, *, model: "str | Backend | None" = None) -> Proposal:
        """Has the named or configured model, if there is one, answer the open question."""
        from woodshed.context.models import configured_model, open_model
        from woodshed.loop.review.answers import answer

        proposal = self.get(proposal_id)
        if not (model or configured_model(self._context)):
            return proposal
        opened = open_model(self._context, model, purpose="answer", subject=proposal.id)
        return answer(self._context.store, opened, proposal.id)

    def reply(self, proposal_id: str, text: str) -> Proposal:
        """A person's answer to the open question."""
        asked = self.get(proposal_id)
        if asked.status is not ProposalStatus.NEEDS_INFO:
            raise UsageError(f"Proposal {asked.id} has no open question.")
        if not text.strip():
            raise UsageError("An answer needs some text.")
        return self._decide(asked.id, Choice.ANSWER, text)

    def reopen(self, proposal_id: str) -> Proposal:
        """The only way back for a fix that was rejected or rolled back."""
        return self._decide(proposal_id, Choice.REOPEN, None)

    def apply(self, proposal_id: str, *, confirm: Confirm = say_no) -> Applied:
        """`confirm` is asked before writing into another project, or over a hand edit.

        For a fix that is applied already and not in force, it mends the files.
        """
        return installer(self._context).apply(proposal_id, confirm)

    def rollback(self, proposal_id: str, *, confirm: Confirm = say_no) -> Applied:
        gate.require_person(self._context.machine.environment)
        return installer(self._context).rollback(proposal_id, confirm)

    def _states(self, among: Sequence[Proposal]) -> builtins.list[FixState]:
        states = installer(self._context).states(among)
        with self._context.store.read() as db:
            return [
                replace(each, cause_gone=each.cause_gone or cause_gone(db, each.proposal))
                if each.proposal and each.state is State.IN_FORCE
                else each
                for each in states
            ]

    def _decide(self, proposal_id: str, choice: Choice, note: str | None) -> Proposal:
        return decide(self._context.store, self._context.machine, proposal_id, choice, note=note)


def _as_form(form: FixForm | str) -> FixForm:
    return FixForm(text=form) if isinstance(form, str) else form

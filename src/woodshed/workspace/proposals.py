"""Proposals, as the API offers them: from draft to rollback."""

import builtins
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from woodshed.core import gate
from woodshed.core.components import ComponentKind
from woodshed.core.errors import WoodshedError
from woodshed.core.fix_states import FixState
from woodshed.core.instructions.files import Loading
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Choice, Proposal, ProposalStatus
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instruction_files import instruction_files
from woodshed.integrations.agents.layout import link_hook
from woodshed.integrations.documents import read_text
from woodshed.loop.apply.edits import Confirm, FileEdit
from woodshed.loop.apply.stage import Applied, Installer
from woodshed.loop.propose.stage import Draft, Proposer
from woodshed.loop.review.stage import decide
from woodshed.store import findings, proposals
from woodshed.store.database import Transaction
from woodshed.workspace.context import Context

if TYPE_CHECKING:
    from woodshed.core.models import Backend


def say_no(_question: str) -> bool:
    return False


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
        from woodshed.workspace.drafting import with_model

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
        return installer(self._context).states(self.list())

    def state(self, proposal_id: str) -> FixState | None:
        """None unless it is applied to files on this machine."""
        proposal, installing = self.get(proposal_id), installer(self._context)
        if proposal.status is not ProposalStatus.APPLIED:
            return None
        return next((e for e in installing.states([proposal]) if e.proposal == proposal.id), None)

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

    def ask(self, proposal_id: str, question: str) -> Proposal:
        return self._decide(proposal_id, Choice.ASK, question)

    def answer(self, proposal_id: str, *, model: "str | Backend | None" = None) -> Proposal:
        """Has the named or configured model, if there is one, answer the open question."""
        from woodshed.loop.review.answers import answer
        from woodshed.workspace.models import configured_model, open_model

        proposal = self.get(proposal_id)
        if not (model or configured_model(self._context)):
            return proposal
        opened = open_model(self._context, model, purpose="answer", subject=proposal.id)
        return answer(self._context.store, opened, proposal.id)

    def reopen(self, proposal_id: str) -> Proposal:
        """The only way back for a fix that was rejected or rolled back."""
        return self._decide(proposal_id, Choice.REOPEN, None)

    def apply(self, proposal_id: str, *, confirm: Confirm = say_no) -> Applied:
        """`confirm` is asked before writing into another project, or over a hand edit."""
        return installer(self._context).apply(proposal_id, confirm)

    def rollback(self, proposal_id: str, *, confirm: Confirm = say_no) -> Applied:
        gate.require_person(self._context.machine.environment)
        return installer(self._context).rollback(proposal_id, confirm)

    def _decide(self, proposal_id: str, choice: Choice, note: str | None) -> Proposal:
        return decide(self._context.store, self._context.machine, proposal_id, choice, note=note)


def follow_files(context: Context) -> None:
    """Takes in the fixes that a pull or a change of branch has brought or taken away."""
    installer(context).follow()


def installer(context: Context) -> Installer:
    link_hook(context.store.folder)
    return Installer(
        context.store, context.machine, context.renderers, context.checkout, context.projects()
    )


def proposer(context: Context) -> Callable[[Transaction], Proposer]:
    here, settings = context.projects(), context.settings.notebook
    read = cache(partial(instructions_of, context, here))
    return lambda db: Proposer(db, context.machine.user, settings, read)


def instructions_of(context: Context, here: Sequence[str], profile: str) -> dict[str, str]:
    """Another project's files are not at hand, so its lessons meet only the user's own."""
    roots: list[Path | None] = [None]
    texts = {}
    if profile in here or profile == PERSONAL:
        roots.append(context.root)
        loaded = instruction_files(context.root)
        texts = {each.path: each.text for each in loaded if each.loading is Loading.ALWAYS}
    for root in roots:
        site = Site(machine=context.machine, root=root)
        for path in (each for r in context.renderers for each in r.instruction_files(site)):
            try:
                texts[path.name if root else str(path)] = read_text(path)
            except WoodshedError:
                continue
    return texts

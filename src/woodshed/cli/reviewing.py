"""The steps of a review at the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import typer
from rich.rule import Rule

from woodshed import Workspace
from woodshed.cli import editing, options
from woodshed.cli.views.applied import show_installed
from woodshed.cli.views.proposals import proposal_json, show_proposal, show_proposals
from woodshed.cli.views.terminal import show
from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.fix_forms import FixForm
from woodshed.core.overlaps import Relation
from woodshed.core.proposals import Proposal, ProposalStatus
from woodshed.core.text import count, printable

_ANSWERS = {
    **dict.fromkeys(("a", "approve", "y", "yes"), "approve"),
    **dict.fromkeys(("e", "edit"), "edit"),
    **dict.fromkeys(("r", "reject"), "reject"),
    **dict.fromkeys(("?", "ask"), "ask"),
    **dict.fromkeys(("s", "skip", ""), "skip"),
    **dict.fromkeys(("q", "quit"), "quit"),
}


@dataclass(frozen=True)
class Reviewer:
    workspace: Workspace
    yes: bool = False
    quiet: bool = False
    """Standard output is kept for JSON."""
    without_regression: bool = False
    note: str | None = None

    def walk(self, queue: Sequence[Proposal]) -> None:
        """`--yes` approves what is shown. Installing it stays a step of its own."""
        if not queue:
            show("Nothing waits for a decision. `woodshed improve` looks for new fixes.")
        for place, queued in enumerate(queue, 1):
            proposal = self.workspace.proposals.get(queued.id)
            if queued.waiting and not proposal.waiting:
                continue  # A fix that was reworded on the way has taken its place.
            show(Rule(f"{place} of {len(queue)}", style="dim"))
            self.show(proposal)
            while (answer := "approve" if self.yes else _choose()) == "edit":
                try:
                    self.show(proposal := self.reword(proposal, FixForm(), in_editor=True))
                except WoodshedError as error:
                    typer.echo(printable(str(error)), err=True)
            if answer == "quit":
                return
            try:
                self._act(proposal, answer)
            except RefusedError as error:
                if len(queue) == 1:
                    raise
                typer.echo(printable(str(error)), err=True)

    def _act(self, shown: Proposal, answer: str) -> None:
        proposals, confirm = self.workspace.proposals, options.confirmer(False)
        if answer == "approve":
            approved = self._approve(shown)
            if not self.yes and confirm("Approved. Apply it now?"):
                show_installed(proposals.apply(shown.id, confirm=confirm))
            else:
                self.say(approved)
        elif answer == "reject":
            self.say(proposals.reject(shown.id, note=options.ask("Why? (Enter to skip)") or None))
        elif answer == "ask" and (question := options.ask("Your question:")):
            self.ask(shown, question)

    def show(self, proposal: Proposal) -> None:
        if not self.quiet:
            show_proposal(self.workspace, proposal)
            show("")

    def reword(self, shown: Proposal, form: FixForm, in_editor: bool) -> Proposal:
        proposals = self.workspace.proposals
        save = partial(proposals.reword, shown.id, note=self.note, digest=shown.digest)
        if not in_editor:
            return save(form)
        return editing.in_editor(form.over(proposals.form(shown.id, kind=form.kind)), save)

    def write(self, form: FixForm, finding: str | None, in_editor: bool) -> Proposal:
        proposals = self.workspace.proposals
        save = partial(proposals.write, finding_id=finding, note=self.note)
        if not in_editor:
            return save(form)
        return editing.in_editor(
            form.over(proposals.form(finding_id=finding, kind=form.kind)), save
        )

    def approve(self, shown: Proposal) -> Proposal:
        return self.say(self._approve(shown))

    def install(self, shown: Proposal) -> dict[str, Any]:
        """Approves and applies. It asks first if something speaks against the fix."""
        proposals, confirm = self.workspace.proposals, options.confirmer(self.yes)
        if shown.status not in (ProposalStatus.APPROVED, ProposalStatus.APPLIED):
            doubt = self._doubt(shown)
            if doubt and not confirm(f"{doubt} Apply it all the same?"):
                raise RefusedError(f"Nothing was applied. Proposal {shown.id[:8]} still waits.")
            self._approve(shown)
        applied = proposals.apply(shown.id, confirm=confirm)
        if not self.quiet:
            show_installed(applied)
        return proposal_json(applied.proposal) | {"files": applied.files}

    def reject(self, queue: Sequence[Proposal], ask_first: bool) -> list[Proposal]:
        if ask_first and queue:
            if not self.quiet:
                show_proposals(queue)
            if not options.confirmer(self.yes)(f"Reject {count(len(queue), 'proposal')}?"):
                raise RefusedError("Nothing was rejected.")
        rejected = self.workspace.proposals.reject_many([e.id for e in queue], note=self.note)
        if len(rejected) == 1:
            self.say(rejected[0])
        elif not self.quiet:
            way_back = " One comes back only with: woodshed proposals reopen PROPOSAL"
            show(f"Rejected {count(len(rejected), 'proposal')}.{way_back * bool(rejected)}")
        return rejected

    def ask(self, shown: Proposal, question: str) -> Proposal:
        """The question is on record before any model is tried."""
        asked = self.workspace.proposals.ask(shown.id, question)
        try:
            return self.say(self.workspace.proposals.answer(asked.id))
        except WoodshedError as error:
            typer.echo(f"No answer came. {error}", err=True)
            return self.say(asked)

    def say(self, proposal: Proposal) -> Proposal:
        if self.quiet:
            return proposal
        short, last = proposal.id[:8], proposal.decisions[-1]
        if last.choice == "answer":
            typer.echo(printable(f"{last.by} answers: {last.note}"))
        lines = {
            "approved": f"Approved. Install it with: woodshed apply {short}",
            "applied": "It is applied already.",
            "pending": f"Decide with: woodshed review {short}",
            "rejected": f"Rejected. It comes back only with: woodshed proposals reopen {short}",
        }
        asked = f"Your question is on record: woodshed proposals show {short}"
        typer.echo(lines.get(proposal.status, asked))
        return proposal

    def _approve(self, shown: Proposal) -> Proposal:
        return self.workspace.proposals.approve(
            shown.id,
            note=self.note,
            digest=shown.digest,
            without_regression=self.without_regression,
        )

    def _doubt(self, proposal: Proposal) -> str | None:
        if proposal.backtest and not proposal.backtest.holds:
            return f"It failed its back-test. {proposal.backtest.summary}"
        for each in self.workspace.proposals.overlaps(proposal.id):
            if each.relation is Relation.OPPOSITE:
                return f"{each.place} says the opposite."
        return None


def _choose() -> str:
    while True:
        typed = options.ask("[a]pprove, [e]dit, [r]eject, [?] ask, [s]kip or [q]uit:")
        if answer := "quit" if typed is None else _ANSWERS.get(typed.lower()):
            return answer

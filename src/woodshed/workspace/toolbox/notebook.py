"""Takes an agent's edit of its notebook to the regression harness, and says what came of it."""

import logging
from collections.abc import Callable
from threading import Thread

from woodshed.context import Context
from woodshed.core.errors import WoodshedError
from woodshed.core.proposals import Checks, Choice, Proof, Proposal, ProposalStatus
from woodshed.core.regression import Standing
from woodshed.core.text import one_line
from woodshed.store import proposals, replays
from woodshed.store.database import Transaction

_PATIENCE_SECONDS = 45
"""Codex gives up on a tool after 60."""


def face_regression(context: Context, proposal: Proposal, replay: Callable[[str], object]) -> str:
    """A long replay goes on after the reply. If it is cut short, the gate stays shut."""
    notes = []

    def run() -> None:
        try:
            with context.store.lock("notebook-replay"):
                replay(proposal.id)
        except (WoodshedError, OSError) as error:
            logging.getLogger(__name__).warning("No replay of %s: %s", proposal.id, error)
            notes.append(f"The regression tasks could not run: {one_line(str(error), 400)}")

    if proposal.waiting and proposal.regression is Checks.NOT_RUN:
        thread = Thread(target=run, daemon=True)
        thread.start()
        thread.join(_PATIENCE_SECONDS)
        if thread.is_alive():
            notes.append("The regression tasks are still running. See `list_proposals` later.")
    with context.store.read() as db:
        return " ".join([standing(db, proposals.find(db, proposal.id)), *notes])


def standing(db: Transaction, proposal: Proposal) -> str:
    """Where a proposal stands, in words for the agent. It names no task but a regression task."""
    opening = f"Proposal {proposal.id} is {proposal.status}, {proposal.evidence}."
    if proposal.status is ProposalStatus.APPLIED:
        return f"{opening} It is live."
    if proposal.regression is Checks.FAILED:
        replay = replays.last_of(db, proposal.id)
        broken = [e.task for e in replay.tasks if e.standing is Standing.BROKEN] if replay else []
        return (
            f"{opening} It cannot go live: it broke the regression tasks {', '.join(broken)}, "
            "which passed without it and failed with it every time."
        )
    if proposal.evidence in (Proof.REGRESSED, Proof.INVALID) or proposal.checks is Checks.FAILED:
        return f"{opening} It cannot go live: it did not get through its trial or its checks."
    if proposal.status is ProposalStatus.APPROVED:
        return f"{opening} It is not live until your user runs `woodshed apply {proposal.id}`."
    if not proposal.waiting:
        said = [each.note for each in proposal.decisions[-1:] if each.choice is Choice.REJECT]
        return f"{opening} It is not live." + "".join(f" The reason: {e}" for e in said if e)
    tested = {
        Checks.PASSED: " It passed the regression tasks.",
        Checks.EMPTY: " There are no regression tasks that could test it.",
    }
    return (
        f"{opening}{tested.get(proposal.regression, '')} It is not live. "
        f"Your user decides, with `woodshed review {proposal.id}`."
    )

"""Tells from the runs whether the cause of an applied fix is gone."""

from woodshed.core.components import Guard
from woodshed.core.proposals import Proposal
from woodshed.core.text import code
from woodshed.core.wording import day
from woodshed.loop.propose.drafters.guard import works_again
from woodshed.store import installations, proposals
from woodshed.store.database import Transaction


def cause_gone(db: Transaction, proposal_id: str) -> str | None:
    """A command that had always failed worked the last time that it ran."""
    applied, installation = proposals.find(db, proposal_id), installations.get(db, proposal_id)
    guard = _guard_for(db, applied)
    # A guard with no error enforces a ban, and a banned command may well work.
    if not (guard and guard.error and installation):
        return None
    last = works_again(db, guard, installation.profile, applied.applied_at)
    if last is None:
        return None
    return f"{code(guard.avoid)} worked on {day(last.at)}, the last time that it ran."


def _guard_for(db: Transaction, applied: Proposal) -> Guard | None:
    """Its own, or the one that was drafted beside it."""
    beside = (e for e in proposals.everything(db) if e.finding and e.finding == applied.finding)
    fixes = (each.change.add for each in (applied, *beside))
    return next((each for each in fixes if isinstance(each, Guard)), None)

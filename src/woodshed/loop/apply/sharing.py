"""Installations share placements, as all guards share one hook. The last to go takes it out."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from woodshed.core.components import Component
from woodshed.core.placements import Placement
from woodshed.core.proposals import Proposal, ProposalStatus
from woodshed.integrations.files import read_state
from woodshed.loop.apply.edits import Edits
from woodshed.loop.apply.presence import has_left_a_trace, in_checkout
from woodshed.store import installations, profiles, proposals
from woodshed.store.database import Transaction
from woodshed.store.installations import Installation


def live(db: Transaction) -> Iterator[tuple[Proposal, Installation]]:
    """The fixes that no later one has replaced or removed, and any `apply` that was cut short."""
    found = installations.everything(db)
    known = {each.id: each for each in proposals.everything(db)} if found else {}
    held = {name: profiles.live(db, name).components for name in {each.profile for each in found}}
    for installation in found:
        if (proposal := known.get(installation.proposal)) and proposal.change.add:
            begun = proposal.status is not ProposalStatus.APPLIED
            if begun or proposal.change.add in held[installation.profile]:
                yield proposal, installation


def held(
    db: Transaction, beside: Installation | None = None, without: Collection[Component] = ()
) -> list[Placement]:
    """What `init` and the other fixes need, in the files of `beside`'s checkout and elsewhere."""
    found = [each for one in installations.everything(db) if not one.profile for each in one.added]
    for proposal, other in live(db):
        if proposal.change.add in without or (beside and other.proposal == beside.proposal):
            continue
        if beside and beside.root and other.profile == beside.profile:
            other = in_checkout(other, Path(beside.root))
        if proposal.status is not ProposalStatus.APPLIED or has_left_a_trace(other):
            found += other.added
    return found


def noted(placements: Sequence[Placement], beside: Sequence[Placement]) -> tuple[Placement, ...]:
    """Each with what its undoing must know."""
    return tuple(each.noting(read_state(Path(each.path)), beside) for each in placements)


def swapping(
    add: Sequence[Placement], remove: Sequence[Placement], needed: Sequence[Placement]
) -> Edits:
    staying = {each.identity for each in (*needed, *add)}
    return Edits(add, [each for each in remove if each.identity not in staying])

"""Installations share placements, as all guards share one hook. The last to go takes it out."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from woodshed.core.placements import Placement
from woodshed.integrations.files import read_state
from woodshed.loop.apply.edits import Edits
from woodshed.store import installations
from woodshed.store.database import Transaction
from woodshed.store.installations import Installation


def noted(db: Transaction, placements: Sequence[Placement]) -> tuple[Placement, ...]:
    """Each with what its undoing must know."""
    everything = installations.everything(db)
    holders = _holders(everything)
    live = [each for one in everything for each in one.added if holders[each.identity] > 0]
    return tuple(each.noting(read_state(Path(each.path)), live) for each in placements)


def applying(db: Transaction, installation: Installation) -> Edits:
    holders = _holders(_others(db, installation))
    last = [each for each in installation.removed if holders[each.identity] <= 1]
    return Edits(installation.added, last)


def undoing(db: Transaction, installation: Installation) -> Edits:
    holders = _holders(_others(db, installation))
    last = [each for each in installation.added if holders[each.identity] <= 0]
    return Edits(installation.removed, last)


def _others(db: Transaction, installation: Installation) -> list[Installation]:
    return [each for each in installations.everything(db) if each.proposal != installation.proposal]


def _holders(everything: Sequence[Installation]) -> Counter[object]:
    holders = Counter(each.identity for one in everything for each in one.added)
    holders.subtract(each.identity for one in everything for each in one.removed)
    return holders

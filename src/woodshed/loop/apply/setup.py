"""Installs, and takes back, what `init` offers. It belongs to no proposal and no profile."""

from collections.abc import Sequence
from pathlib import Path

from woodshed.core.callbacks import Confirm
from woodshed.core.machine import Machine
from woodshed.core.placements import Placement
from woodshed.integrations.files import read_state
from woodshed.loop.apply.edits import Edits, FileEdit
from woodshed.loop.apply.sharing import held, noted, swapping
from woodshed.store import installations, journal
from woodshed.store.database import Store, Transaction
from woodshed.store.installations import Installation


def pending(placements: Sequence[Placement]) -> list[FileEdit]:
    return Edits(placements, ()).summary()


def install(
    store: Store, machine: Machine, part: str, placements: Sequence[Placement], confirm: Confirm
) -> list[FileEdit]:
    """What an earlier `init` put in this part, and is no longer wanted, goes."""
    key = _prefix(machine) + part
    with store.lock("apply"):
        with store.read() as db:
            earlier, added = installations.get(db, key), noted(placements, held(db))
        wanted = {each.identity for each in added}
        stale = [each for each in earlier.added if each.identity not in wanted] if earlier else []
        edits = Edits(added, stale)
        edits.confirm_hand_edits(confirm)
        with store.write() as db:
            record = Installation(proposal=key, profile="", root=None, added=added, removed=())
            installations.put(db, record)
        edits.write()
        return _journal(store, machine, "init.installed", part, edits.summary())


def remove(
    store: Store, machine: Machine, expected: Sequence[Placement], confirm: Confirm
) -> list[FileEdit]:
    """`expected` is what `init` would install today, for when the store has lost its record."""
    files: list[FileEdit] = []
    with store.lock("apply"):
        with store.read() as db:
            parts = installed(db, machine)
        for index, each in enumerate(parts, 1):
            edits = swapping((), each.added, [e for later in parts[index:] for e in later.added])
            edits.confirm_hand_edits(confirm)
            edits.write()
            with store.write() as db:
                installations.delete(db, each.proposal)
            files += edits.summary()
        left = Edits((), unedited(expected))
        left.write()
        return _journal(store, machine, "init.removed", "hooks", files + left.summary())


def installed(db: Transaction, machine: Machine) -> list[Installation]:
    return [e for e in installations.everything(db) if e.proposal.startswith(_prefix(machine))]


def unedited(placements: Sequence[Placement]) -> list[Placement]:
    return [each for each in placements if each.hand_edit(read_state(Path(each.path))) is None]


def _prefix(machine: Machine) -> str:
    return f"init:{machine.host}:{machine.home}:"


def _journal(
    store: Store, machine: Machine, action: str, part: str, files: list[FileEdit]
) -> list[FileEdit]:
    if files:
        with store.write() as db:
            journal.add(db, machine.user, action, part, files=files)
    return files

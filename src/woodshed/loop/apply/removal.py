"""Takes out, in one change, all that Woodshed put into a checkout and into the user's clients."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from woodshed.core import gate
from woodshed.core.errors import RefusedError
from woodshed.core.placements import OwnFile, Placement, Rewrite
from woodshed.core.proposals import Proposal
from woodshed.core.records import Record
from woodshed.loop.apply import setup, sharing
from woodshed.loop.apply.edits import Edits, FileEdit
from woodshed.loop.apply.following import close
from woodshed.loop.apply.inspection import on_branches
from woodshed.loop.apply.leftovers import leftovers
from woodshed.loop.apply.presence import (
    Presence,
    has_left_a_trace,
    in_checkout,
    may_be_there,
    presence,
    with_moved_lines,
)
from woodshed.loop.apply.stage import Installer
from woodshed.store import installations, journal, proposals
from woodshed.store.installations import Installation


class Removal(Record, frozen=True, kw_only=True):
    """What `uninstall` would do, or did."""

    files: list[FileEdit]
    proposals: tuple[str, ...]
    """The fixes that go."""
    notes: tuple[str, ...]
    """What stays, and why."""


@dataclass(frozen=True)
class _Plan:
    fixes: list[tuple[Proposal, Installation]]
    parts: list[Installation]
    edits: Edits
    notes: tuple[str, ...]

    @property
    def removal(self) -> Removal:
        ids = tuple(proposal.id for proposal, _ in self.fixes)
        return Removal(files=self.edits.summary(), proposals=ids, notes=self.notes)


@dataclass(frozen=True)
class Remover:
    installer: Installer
    expected: Sequence[Placement]
    """What `init` would install today, for when the store has lost its record."""

    def preview(self) -> Removal:
        self.installer.follow()
        return self._plan().removal

    def remove(self, shown: Removal | None) -> Removal:
        """Refuses if it would now do other than what was `shown`."""
        store, user = self.installer.store, self.installer.machine.user
        gate.require_person(self.installer.machine.environment)
        self.installer.follow()
        with store.lock("apply"):
            plan = self._plan()
            if shown and shown.files != plan.removal.files:
                raise RefusedError("The files have changed since they were shown. Try again.")
            plan.edits.write()
            with store.write() as db:
                for proposal, installation in plan.fixes:
                    close(db, proposal, installation, user, "uninstalled")
                for part in plan.parts:
                    installations.delete(db, part.proposal)
                journal.add(db, user, "uninstall.done", str(self._root), files=plan.edits.summary())
        return plan.removal

    def _plan(self) -> _Plan:
        installer = self.installer
        with installer.store.read() as db:
            live = [
                each for each in sharing.live(db) if each[1].added and installer.reaches(each[1])
            ]
            parts = setup.installed(db, installer.machine)
            order = {
                each.id: each.applied_at or each.created_at for each in proposals.everything(db)
            }
        fixes, notes, others = [], [], set()
        for proposal, installation in sorted(live, key=lambda e: order[e[0].id], reverse=True):
            if installation.root and not installer.owns(installation):
                others.add(installation.root)
                continue
            here = with_moved_lines(in_checkout(installation, self._root))
            if place := on_branches(here):
                notes.append(f"Fix {proposal.id[:8]} is still {place}.")
            if installation.root not in (None, here.root) and has_left_a_trace(installation):
                others.add(installation.root)
            if has_left_a_trace(here) or not place:
                fixes.append((proposal, here))
        known = [each for one in (*(at for _, at in fixes), *parts) for each in one.added]
        notes += [
            f"{each.path} keeps an edit, since its lines have changed again."
            for each in known
            if isinstance(each, Rewrite) and presence(each) is Presence.EDITED
        ]
        notes += [
            f"{root} has fixes too. Run `woodshed uninstall` there."
            for root in sorted(filter(None, others))
            if Path(root).is_dir()
        ]
        ours = [*known, *setup.unedited(self.expected), *self._leftovers()]
        first: dict[object, Placement] = {}  # The known ones have notes for their undoing.
        for each in filter(may_be_there, ours):
            first.setdefault(each.path if isinstance(each, OwnFile) else each.identity, each)
        going = list(first.values())
        return _Plan(fixes, parts, Edits((), going), tuple(notes))

    def _leftovers(self) -> list[Placement]:
        sites = (self.installer.site_at(root) for root in (self._root, None))
        return [each for site in sites for each in leftovers(site, self.installer.renderers)]

    @property
    def _root(self) -> Path:
        return Path(self.installer.checkout.root)

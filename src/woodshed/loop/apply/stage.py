"""Installs an approved proposal, and takes one back.

The installation is recorded before any file is written, and every edit can be made twice. So
after a kill, the same command finishes the job, and `rollback` undoes whatever was done.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from woodshed.core import gate
from woodshed.core.components import Component
from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.machine import Machine
from woodshed.core.placements import Placement
from woodshed.core.profiles import PERSONAL, Change, Profile
from woodshed.core.projects import Checkout
from woodshed.core.proposals import Proposal, ProposalStatus, moved
from woodshed.core.records import Record, now
from woodshed.core.renderers import Renderer, Site, render
from woodshed.loop.apply.edits import Confirm, Edits, FileEdit
from woodshed.loop.apply.sharing import applying, noted, undoing
from woodshed.store import installations, journal, profiles, proposals, runs
from woodshed.store.database import Store, Transaction
from woodshed.store.installations import Installation


class Applied(Record, frozen=True, kw_only=True):
    """The result of `apply` or `rollback`."""

    proposal: Proposal
    profile: str
    version: int
    files: list[FileEdit]


@dataclass(frozen=True)
class Installer:
    store: Store
    machine: Machine
    renderers: Sequence[Renderer]
    checkout: Checkout
    """The repository that the command runs in."""
    projects: Sequence[str]
    """The names that this repository's runs are filed under."""

    def preview(self, proposal: Proposal) -> list[FileEdit]:
        with self.store.read() as db:
            installation = self._plan(db, proposal)
            return applying(db, installation).summary()

    def apply(self, proposal_id: str, confirm: Confirm) -> Applied:
        gate.require_person(self.machine.environment)
        with self.store.lock("apply"):
            with self.store.read() as db:
                proposal = proposals.find(db, proposal_id)
                gate.check_apply(proposal)
                begun = installations.get(db, proposal.id)
                installation = begun or self._plan(db, proposal)
                edits = applying(db, installation)
                _require_current(proposal.change, profiles.live(db, installation.profile))
            if not begun and installation.profile != proposal.profile:
                self._confirm_elsewhere(proposal, confirm)
            edits.confirm_hand_edits(confirm)
            with self.store.write() as db:
                gate.check_apply(proposals.find(db, proposal.id))
                installations.put(db, installation)
                journal.add(db, self.machine.user, "installation.begun", proposal.id)
            try:
                edits.write()
            except WoodshedError:
                if not begun:
                    with self.store.write() as db:
                        installations.delete(db, proposal.id)
                        journal.add(db, self.machine.user, "installation.abandoned", proposal.id)
                raise
            with self.store.write() as db:
                applied = moved(proposals.find(db, proposal.id), ProposalStatus.APPLIED)
                applied = replace(applied, applied_at=now())
                return self._record(db, applied, installation, proposal.change, edits)

    def rollback(self, proposal_id: str, confirm: Confirm, reason: str | None = None) -> Applied:
        """Goes to the files that `apply` wrote, wherever this command runs."""
        with self.store.lock("apply"):
            with self.store.read() as db:
                proposal = proposals.find(db, proposal_id)
                installation = installations.get(db, proposal.id)
                if installation is None:
                    raise RefusedError(f"Proposal {proposal.id} is {proposal.status}, not applied.")
                live = profiles.live(db, installation.profile)
            cut_short = proposal.status is not ProposalStatus.APPLIED
            if not cut_short and proposal.change.add and proposal.change.add not in live.components:
                raise RefusedError(
                    f"A later proposal replaced or removed what {proposal.id} added. "
                    "Roll that one back first; `woodshed profiles history` names it."
                )
            with self.store.read() as db:
                edits = undoing(db, installation)
            edits.confirm_hand_edits(confirm)
            edits.write()
            with self.store.write() as db:
                installations.delete(db, proposal.id)
                if cut_short:
                    journal.add(db, self.machine.user, "installation.abandoned", proposal.id)
                    files = edits.summary()
                    return Applied(
                        proposal=proposal, profile=live.name, version=live.version, files=files
                    )
                undone = moved(proposals.find(db, proposal.id), ProposalStatus.ROLLED_BACK)
                return self._record(
                    db, undone, installation, proposal.change.inverse(), edits, reason
                )

    def _plan(self, db: Transaction, proposal: Proposal) -> Installation:
        change, name = proposal.change, proposal.profile
        in_use = frozenset(run.source for run in runs.field(db, limit=500))
        site: Site | None = Site(machine=self.machine, root=None, in_use=in_use)
        if profiles.live(db, name).agent:
            site = (
                None  # A practice profile is rendered into each sandbox, never into a repository.
            )
        elif name != PERSONAL:
            site = Site(machine=self.machine, root=Path(self.checkout.root), in_use=in_use)
            name = name if name in self.projects else self.projects[0]
        added = noted(db, self._placements(change.add, site))
        removed = _installed(db, name, change.remove) or self._placements(change.remove, site)
        return Installation(
            proposal=proposal.id,
            profile=name,
            root=str(site.root) if site and site.root else None,
            added=added,
            removed=removed,
        )

    def _placements(self, component: Component | None, site: Site | None) -> tuple[Placement, ...]:
        return tuple(render(component, site, self.renderers)) if component and site else ()

    def _confirm_elsewhere(self, proposal: Proposal, confirm: Confirm) -> None:
        question = (
            f"This fix is for {proposal.profile}, but you are in {self.projects[0]}. "
            f"Write it into {self.checkout.root} all the same?"
        )
        if not confirm(question):
            raise RefusedError(
                f"Nothing was written. Run this in a checkout of {proposal.profile}, or add --yes."
            )

    def _record(
        self,
        db: Transaction,
        proposal: Proposal,
        installation: Installation,
        change: Change,
        edits: Edits,
        reason: str | None = None,
    ) -> Applied:
        user, files = self.machine.user, edits.summary()
        profile = profiles.live(db, installation.profile).changed(change)
        why = reason or proposal.status.value.replace("_", " ")
        profiles.add(db, replace(profile, proposal=proposal.id, reason=why), user)
        proposals.put(db, proposal, user, proposal.status.value, files=files, why=reason)
        return Applied(
            proposal=proposal, profile=profile.name, version=profile.version, files=files
        )


def _require_current(change: Change, live: Profile) -> None:
    """Of two revisions of one component, the second would silently undo the first."""
    if change.add and change.remove and change.remove not in live.components:
        raise RefusedError(
            f"The {change.kind} that this replaces has changed since it was drafted. "
            "Reject this proposal, and run `woodshed improve` for a new one."
        )


def _installed(db: Transaction, profile: str, component: Component | None) -> tuple[Placement, ...]:
    """Where a live component was put, which may not be where it would go today."""
    for installation in installations.everything(db) if component else ():
        if (
            installation.profile == profile
            and proposals.find(db, installation.proposal).change.add == component
        ):
            return installation.added
    return ()

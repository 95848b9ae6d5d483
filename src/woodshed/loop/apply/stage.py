"""Installs an approved proposal, and takes one back.

The installation is recorded before any file is written, and every edit can be made twice. So
after a kill, the same command finishes the job, and `rollback` undoes whatever was done.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from woodshed.core import gate
from woodshed.core.callbacks import Confirm
from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.fix_states import FixState, State
from woodshed.core.machine import Machine
from woodshed.core.placements import BlockLine, Rewrite
from woodshed.core.profiles import Change, Profile
from woodshed.core.projects import Checkout
from woodshed.core.proposals import Proposal, ProposalStatus, moved
from woodshed.core.records import Record, now
from woodshed.core.renderers import Renderer, Site
from woodshed.integrations.files import read_state
from woodshed.loop.apply import records, sharing
from woodshed.loop.apply.edits import Edits, FileEdit
from woodshed.loop.apply.following import REPOSITORY, Follower
from woodshed.loop.apply.inspection import Inspector, as_replaced, elsewhere, is_due, on_branches
from woodshed.loop.apply.planning import Planner, applying
from woodshed.loop.apply.presence import (
    Presence,
    has_left_a_trace,
    in_checkout,
    presence,
    with_moved_lines,
)
from woodshed.store import installations, journal, profiles, proposals, runs
from woodshed.store.database import Store, Transaction
from woodshed.store.installations import Installation


class Applied(Record, frozen=True, kw_only=True):
    """The result of `apply` or `rollback`."""

    proposal: Proposal
    profile: str
    version: int
    files: list[FileEdit]
    notes: tuple[str, ...] = ()
    """What else the user should know, such as a branch that still has the fix."""


@dataclass(frozen=True)
class Installer:
    store: Store
    machine: Machine
    renderers: Sequence[Renderer]
    checkout: Checkout
    """The repository that the command runs in."""
    projects: Sequence[str]
    """The names that this repository's runs are filed under."""

    def follow(self) -> None:
        """Takes in what the checkout says: teammates' fixes, and their rollbacks."""
        if self._follower.is_behind():
            with self.store.lock("apply"):
                self._follower.follow()

    def states(self, among: Sequence[Proposal]) -> list[FixState]:
        """Of those that are applied to files on this machine, then of strays in this checkout."""
        wanted = {each.id for each in among if each.status is ProposalStatus.APPLIED}
        with self.store.read() as db:
            standing = list(sharing.live(db))
        live = [(one, at) for one, at in standing if at.added and self.reaches(at)]
        outdated = wanted - {one.id for one, _ in standing}
        replaced = [as_replaced(each) for each in among if each.id in outdated and each.change.add]
        inspector = self._inspector
        states = [inspector.state(one, at) for one, at in live if one.id in wanted]
        return states + replaced + inspector.strays([at for _, at in live if self.owns(at)])

    def reaches(self, installation: Installation) -> bool:
        """In a shared store, the personal fixes of others are in homes that are not ours."""
        paths = (Path(each.path) for each in installation.added)
        foreign = self.store.shared and installation.root is None
        return not foreign or any(path.is_relative_to(self.machine.home) for path in paths)

    def owns(self, installation: Installation) -> bool:
        """It belongs to this checkout's project."""
        return self._follower.owns(installation)

    def site_at(self, root: Path | None) -> Site:
        return self._planner.site_at(root)

    def preview(self, proposal: Proposal) -> list[FileEdit]:
        with self.store.read() as db:
            return applying(db, proposal, self._planner.plan(db, proposal, now())).summary()

    def apply(self, proposal_id: str, confirm: Confirm) -> Applied:
        """For a fix that is applied and not in force, it mends the files."""
        gate.require_person(self.machine.environment)
        with self.store.lock("apply"):
            self._follower.follow()
            with self.store.read() as db:
                proposal = proposals.find(db, proposal_id)
                live = {one.id: at for one, at in sharing.live(db) if at.added}
            if proposal.status is ProposalStatus.APPLIED and proposal.id in live:
                applied = self._mend(proposal, live[proposal.id], confirm)
            else:
                applied = self._install(proposal, confirm)
            return replace(applied, files=[*applied.files, *self._record_earlier_fixes()])

    def rollback(self, proposal_id: str, confirm: Confirm, reason: str | None = None) -> Applied:
        """In this checkout if it has the fix, else in the one where it was applied."""
        with self.store.lock("apply"):
            self._follower.follow()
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
            found = installation if cut_short else self._find(installation)
            _confirm_lost_lines(found, confirm)
            with self.store.read() as db:
                edits = sharing.swapping(found.removed, found.added, sharing.held(db, found))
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
                done = self._record(db, undone, found, proposal.change.inverse(), edits, reason)
            return replace(done, notes=_what_remains(found, edits))

    def _install(self, proposal: Proposal, confirm: Confirm) -> Applied:
        gate.check_apply(proposal)
        at = now()
        with self.store.read() as db:
            begun = installations.get(db, proposal.id)
            installation = begun or self._planner.plan(db, proposal, at)
            edits = applying(db, proposal, installation)
            _require_current(proposal.change, profiles.live(db, installation.profile))
        if not begun and installation.profile != proposal.profile:
            self._confirm_elsewhere(proposal, confirm)
        if not begun and records.file_in(installation):
            self._confirm_home(proposal, confirm)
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
            applied = replace(applied, applied_at=at)
            return self._record(db, applied, installation, proposal.change, edits)

    def _mend(self, proposal: Proposal, installation: Installation, confirm: Confirm) -> Applied:
        state = self._inspector.state(proposal, installation)
        if installation.root and not self.owns(installation):
            raise RefusedError(
                f"Proposal {proposal.id} is already applied, in {installation.root}."
            )
        if state.state in (State.IN_FORCE, State.STALE):
            gate.check_apply(proposal)  # It says that there is nothing to do.
        gate.check_evidence(proposal)
        unseen = any(e.by == REPOSITORY and e.digest == proposal.digest for e in proposal.decisions)
        if unseen and not confirm(f"This came with the repository:\n{proposal.diff}\nWrite it?"):
            raise RefusedError("Nothing was written.")
        files = self._reinstall(proposal, installation, confirm)
        with self.store.read() as db:
            live = profiles.live(db, installation.profile)
        return Applied(proposal=proposal, profile=live.name, version=live.version, files=files)

    def _reinstall(
        self, proposal: Proposal, installation: Installation, confirm: Confirm
    ) -> list[FileEdit]:
        """Writes a live fix where it would go today, and brings its record up to date."""
        with self.store.read() as db:
            renewed, edits = self._planner.renewal(db, proposal, installation)
        edits.confirm_hand_edits(confirm)
        edits.write()
        with self.store.write() as db:
            installations.put(db, renewed)
            proposals.put(db, proposal, self.machine.user, "mended", files=edits.summary())
        return edits.summary()

    def _record_earlier_fixes(self) -> list[FileEdit]:
        """Those that an earlier release applied here, and that nobody has touched since."""
        with self.store.read() as db:
            due = [
                (one, at)
                for one, at in sharing.live(db)
                if self.owns(at) and is_due(one.change.component, at)
                if one.status is ProposalStatus.APPLIED
            ]
        whole = [each for each in due if self._inspector.state(*each).state is State.UNRECORDED]
        return [edit for each in whole for edit in self._reinstall(*each, lambda _: False)]

    def _find(self, installation: Installation) -> Installation:
        """Where its text is now. Refuses if that is out of reach."""
        owned = self.owns(installation)
        here = in_checkout(installation, self._root) if owned else installation
        if not installation.added:
            return here
        for candidate in map(with_moved_lines, dict.fromkeys((here, installation))):
            if has_left_a_trace(candidate):
                return candidate
        if place := elsewhere(installation, here):
            raise RefusedError(
                f"Proposal {installation.proposal} is {place}, so nothing was changed. "
                "Run this command where the files have it."
            )
        return here

    @cached_property
    def _planner(self) -> Planner:
        with self.store.read() as db:
            in_use = frozenset(run.source for run in runs.field(db, limit=500))
        site = Site(machine=self.machine, root=self._root, in_use=in_use)
        return Planner(site, self._root, self.projects, self.renderers)

    @property
    def _root(self) -> Path:
        return Path(self.checkout.root)

    @property
    def _follower(self) -> Follower:
        return Follower(self.store, self._root, self.projects)

    @property
    def _inspector(self) -> Inspector:
        return Inspector(self._root, self.owns, self.site_at, self.renderers)

    def _confirm_home(self, proposal: Proposal, confirm: Confirm) -> None:
        home = self.machine.home
        question = (
            f"This fix names {home}, which your teammates do not have. Write it all the same?"
        )
        if f"{home}/" in proposal.diff and not confirm(question):
            raise RefusedError(
                f"Nothing was written. Reword it with `woodshed review {proposal.id[:8]} --edit`, "
                "or keep it to yourself with --to personal."
            )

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


def _confirm_lost_lines(installation: Installation, confirm: Confirm) -> None:
    for each in installation.added:
        if isinstance(each, Rewrite) and presence(each) is Presence.EDITED:
            problem = f"The lines in {each.path} have changed since, so the old ones cannot return"
            if not confirm(f"{problem}:\n{each.old}\nLeave the file as it is, and forget the fix?"):
                raise RefusedError(f"{problem}. Nothing was changed.")


def _what_remains(installation: Installation, edits: Edits) -> tuple[str, ...]:
    """After a rollback."""
    removed = not all(each.is_record for each in edits.summary())
    notes = [] if removed or not installation.added else ["It had already left the files."]
    if installation.removed:
        return (*notes, "What it replaced or removed is in force again.")
    notes += [
        f"{each.path} still says so, in a line that is not Woodshed's."
        for each in installation.added
        if isinstance(each, BlockLine) and each.is_said_in(read_state(Path(each.path)))
    ]
    place = on_branches(installation)
    return (*notes, f"It is still {place}.") if place else tuple(notes)

"""Capsules, as the API offers them."""

import shlex
from collections.abc import Callable, Sequence
from datetime import timedelta

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.stages import installer
from woodshed.core import gate
from woodshed.core.callbacks import Confirm, say_no
from woodshed.core.components.capsule import Capsule
from woodshed.core.errors import NotFoundError, RefusedError, UsageError, WoodshedError
from woodshed.core.profiles import Profile
from woodshed.core.proposals import Checks, Choice, Proposal, ProposalStatus
from woodshed.core.records import now
from woodshed.core.text import excerpt, one_line
from woodshed.features.capsules import drafts, manifests, unlocks
from woodshed.features.capsules.tables import practised
from woodshed.features.capsules.unlocks import Progress
from woodshed.features.profiles.api import Profiles
from woodshed.features.trials.api import Trials
from woodshed.features.trials.terms import Terms
from woodshed.loop.apply.stage import Applied
from woodshed.loop.review.stage import decide
from woodshed.store import profiles, proposals

MAX_OVERRIDE = timedelta(days=30)

Show = Callable[[Proposal], None]


def capsules_of(profile: Profile) -> list[Capsule]:
    return [each for each in profile.components if isinstance(each, Capsule)]


class Capsules:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._profiles = Profiles(context)

    def skills(self, profile: str | None = None) -> list[Progress]:
        """The profile's capsules, then the repository's others, with the status `available`."""
        name, root = self._profiles.name_of(profile), self._context.root
        enrolled = self.refresh(name)
        for other in manifests.manifests(root).keys() - {each.capsule for each in enrolled}:
            found = self.progress(name, manifests.load_capsule(root, other))
            whose = "" if name in self._context.projects() else f" --profile {shlex.quote(name)}"
            step = f"woodshed profiles enrol {other}{whose}"
            enrolled.append(replace(found, status="available", next_step=step))
        return sorted(enrolled, key=lambda each: (each.status == "available", each.capsule))

    def progress(self, profile: str, capsule: Capsule) -> Progress:
        with self._context.store.read() as db:
            runs = practised(db, capsule.team or (profile,))
        return unlocks.progress(capsule, profile, runs, now())

    def refresh(self, profile: str | None = None) -> list[Progress]:
        """Ends the overrides that have expired, and drafts the unlocks that have been earned.

        Without a name, for every profile.
        """
        with self._context.store.read() as db:
            found = [profiles.live(db, e) for e in ([profile] if profile else profiles.names(db))]
        return [self._refresh(each.name, one) for each in found for one in capsules_of(each)]

    def enrol(
        self,
        capsule: str,
        names: Sequence[str] = (),
        *,
        together: bool = False,
        confirm: Confirm = say_no,
        show: Show | None = None,
    ) -> list[Applied]:
        """Locks a capsule for each profile, or for this project's. `together` pools their runs.

        Enrolling again takes up a changed manifest, and locks the capsule anew.
        """
        gate.require_person(self._context.machine.environment)
        members = sorted(set(map(self._profiles.name_of, names))) or self._context.projects()[:1]
        if together and len(members) < 2:
            raise UsageError("A team needs at least two profiles. Give --profile for each.")
        locked = manifests.load_capsule(self._context.root, capsule)
        locked = replace(locked, team=tuple(members) if together else ())
        applied = []
        for profile in map(self._live, members):
            present = next((each for each in capsules_of(profile) if each.id == locked.id), None)
            if present is None or replace(present, unlocked=False, expires_at=None) != locked:
                proposal = drafts.enrolment(profile, locked, present)
                self._file(proposal, f"Enrol {profile.name} in {locked.name}?", confirm, show)
                applied.append(self._install(proposal, confirm))
        return applied

    def override(
        self,
        capsule: str,
        profile: str | None = None,
        *,
        lasting: timedelta,
        reason: str,
        terms: Terms | None = None,
        confirm: Confirm = say_no,
        show: Show | None = None,
    ) -> Applied:
        """Unlocks for a while. It stands in for the rule, and not for the regression tasks."""
        gate.require_person(self._context.machine.environment)
        if not timedelta(0) < lasting <= MAX_OVERRIDE:
            raise UsageError(f"An override lasts for some time, up to {MAX_OVERRIDE.days} days.")
        if not (reason := one_line(excerpt(reason, 2000))):
            raise UsageError("An override needs a reason, for the journal.")
        name = self._profiles.name_of(profile)
        self.refresh(name)
        live = self._live(name)
        present = _overridable(live, manifests.name_of(capsule))
        until = now() + lasting
        proposal = drafts.override(live, present, until, reason)
        self._file(proposal, f"Unlock {present.name} for {name} until then?", confirm, show)
        replay = Trials(self._context).replay(proposal.id, terms or Terms(), confirm=confirm)
        question = "No regression task guards it. Go on without one?"
        waived = replay.checks is Checks.EMPTY and confirm(question)
        return self._install(proposal, confirm, note=f"An override: {reason}", waived=waived)

    def _refresh(self, name: str, capsule: Capsule) -> Progress:
        capsule, note = self._after_expiry(name, capsule)
        progress = self.progress(name, capsule)
        with self._context.store.write() as db:
            live = profiles.live(db, name)
            if capsule not in live.components:
                return progress
            unlock = drafts.unlock(db, live, capsule, progress, self._context.machine.user)
        if unlock is None:
            return replace(progress, note=note)
        if not unlock.needs_action:
            note = f"Its unlock was {unlock.status.replace('_', ' ')}."
        elif unlock.regression is Checks.FAILED:
            note = "Its unlock broke the regression tasks."
        return replace(progress, proposal=unlock.id, note=note, next_step=_next_step(unlock))

    def _after_expiry(self, name: str, capsule: Capsule) -> tuple[Capsule, str | None]:
        """Tools and the hook go by the clock. This brings back the clients' own denials."""
        while capsule.expires_at and not capsule.is_open(now()):
            with self._context.store.read() as db:
                applied = [
                    e for e in proposals.everything(db) if e.status is ProposalStatus.APPLIED
                ]
            granted = next(
                (e for e in applied if e.profile == name and e.change.add == capsule), None
            )
            if granted is None or not isinstance(granted.change.remove, Capsule):
                break
            try:
                installer(self._context).rollback(granted.id, say_no, "the override expired")
            except WoodshedError as error:
                return capsule, f"Its override has expired. {error}"
            capsule = granted.change.remove
        return capsule, None

    def _file(self, proposal: Proposal, question: str, confirm: Confirm, show: Show | None) -> None:
        if show:
            show(proposal)
        if not confirm(question):
            raise RefusedError("Nothing was changed. Pass --yes to agree without being asked.")
        with self._context.store.write() as db:
            proposals.queue(db, proposal, self._context.machine.user)

    def _install(
        self, proposal: Proposal, confirm: Confirm, note: str | None = None, waived: bool = False
    ) -> Applied:
        decide(
            self._context.store,
            self._context.machine,
            proposal.id,
            Choice.APPROVE,
            note=note,
            digest=proposal.digest,
            without_regression=waived,
        )
        return installer(self._context).apply(proposal.id, confirm)

    def _live(self, name: str) -> Profile:
        with self._context.store.read() as db:
            return profiles.live(db, name)


def _next_step(unlock: Proposal) -> str:
    key = unlock.id[:8]
    if unlock.status is ProposalStatus.APPROVED:
        return f"woodshed apply {key}"
    if not unlock.waiting:
        return f"woodshed proposals reopen {key}"
    if unlock.regression in (Checks.NOT_RUN, Checks.FAILED):
        return f"woodshed prove {key} --regression-only"
    return f"woodshed review {key}" + " --without-regression" * (unlock.regression is Checks.EMPTY)


def _overridable(profile: Profile, name: str) -> Capsule:
    capsule = next((each for each in capsules_of(profile) if each.name == name), None)
    if capsule is None:
        raise NotFoundError(
            f"{profile.name} is not enrolled in {name}. `woodshed profiles skills` lists capsules."
        )
    if capsule.unlocked and capsule.expires_at is None:
        raise UsageError(f"{profile.name} has unlocked {name} already.")
    return capsule

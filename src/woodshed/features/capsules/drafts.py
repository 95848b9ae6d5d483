"""Drafts the three changes to a capsule: enrolment, the unlock and an override."""

from datetime import datetime

from msgspec.structs import replace

from woodshed.core.components.capsule import Capsule
from woodshed.core.profiles import PERSONAL, Change, Profile
from woodshed.core.proposals import Author, Checks, Proposal, ProposalStatus, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.text import count
from woodshed.features.capsules.unlocks import Progress
from woodshed.store import proposals
from woodshed.store.database import Transaction

_S = ProposalStatus


def enrolment(profile: Profile, capsule: Capsule, present: Capsule | None) -> Proposal:
    return _proposal(
        profile,
        Change(add=capsule, remove=present),
        title=f"Enrol in the capsule {capsule.name}",
        rationale="Its tools and commands stay locked until its rule is met.",
    )


def override(profile: Profile, capsule: Capsule, until: datetime, reason: str) -> Proposal:
    return _proposal(
        profile,
        Change(add=replace(capsule, unlocked=True, expires_at=until), remove=capsule),
        title=f"Override the lock on the capsule {capsule.name}",
        rationale=reason,
    )


def unlock(
    db: Transaction, profile: Profile, capsule: Capsule, progress: Progress, user: str
) -> Proposal | None:
    """Keeps the queue in step with the rule. An unlock that was turned down stays so."""
    opened = replace(capsule, unlocked=True, expires_at=None)
    change = Change(add=opened, remove=capsule)
    standing = None
    for known in proposals.everything(db):
        if known.profile != profile.name or not _unlocks(known, capsule):
            continue
        pending = known.needs_action
        if pending and (known.change != change or progress.missing):
            proposals.supersede(db, known, user)
        elif pending or (
            known.status in (_S.REJECTED, _S.ROLLED_BACK) and known.change.add == opened
        ):
            standing = known if pending else standing or known
    if capsule == opened:
        return None
    if standing or progress.missing:
        return standing
    counted = tuple(sorted({run for each in progress.rules for run in each.runs}))
    met = "; ".join(each.describe() for each in capsule.rules)
    drafted = _proposal(
        profile,
        change,
        title=f"Unlock the capsule {capsule.name}",
        rationale=f"Its rule is met, by {count(len(counted), 'practice run')}: {met}.",
    )
    drafted = replace(drafted, author=Author.RULE, checks=Checks.PASSED, runs=counted)
    proposals.queue(db, drafted, user)
    return drafted


def _unlocks(proposal: Proposal, capsule: Capsule) -> bool:
    added = proposal.change.add
    for_good = isinstance(added, Capsule) and added.unlocked and not added.expires_at
    return for_good and proposal.change.component.id == capsule.id


def _proposal(profile: Profile, change: Change, *, title: str, rationale: str) -> Proposal:
    opens, at = isinstance(change.add, Capsule) and change.add.unlocked, now()
    return Proposal(
        id=fingerprint("capsule", profile.name, change, at),
        profile=profile.name,
        projects=() if profile.agent or profile.name == PERSONAL else (profile.name,),
        change=change,
        title=title,
        rationale=rationale,
        risk=Risk.HIGH if opens else Risk.LOW,
        risk_reason="The agent gains tools and commands." if opens else "It grants nothing.",
        author=Author.PERSON,
        created_at=at,
    )

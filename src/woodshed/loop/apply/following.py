"""Brings the store into line with a checkout, after a pull, a change of branch or a move."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.placements import OwnFile
from woodshed.core.profiles import Change
from woodshed.core.proposals import Choice, Decision, Proof, Proposal, ProposalStatus, Risk
from woodshed.core.records import now
from woodshed.core.text import one_line
from woodshed.loop.apply import records
from woodshed.loop.apply.presence import (
    Presence,
    has_left_a_trace,
    in_checkout,
    presence,
    was_taken_out,
)
from woodshed.loop.apply.records import FixRecord
from woodshed.loop.apply.sharing import live
from woodshed.store import findings, installations, profiles, proposals
from woodshed.store.database import Store, Transaction
from woodshed.store.installations import Installation

REPOSITORY = "the repository"
"""Stands for whoever committed a record. `git log` knows who."""


@dataclass(frozen=True)
class Follower:
    """It changes no file. Hold the lock `apply` while it works."""

    store: Store
    root: Path
    projects: Sequence[str]

    def owns(self, installation: Installation) -> bool:
        if installation.root is None:
            return False
        return installation.root == str(self.root) or installation.profile in self.projects

    def is_behind(self) -> bool:
        with self.store.read() as db:
            return any(self._changes(db))

    def follow(self) -> None:
        with self.store.read() as db:
            gone, news = self._changes(db)
        if gone or news:
            with self.store.write() as db:
                for proposal, installation in gone:
                    close(db, proposal, installation, REPOSITORY, "taken out of the repository")
                for record, file in news:
                    self._adopt(db, record, file)

    def _changes(
        self, db: Transaction
    ) -> tuple[list[tuple[Proposal, Installation]], list[tuple[FixRecord, OwnFile]]]:
        sound = records.read_all(self.root)[0]
        ours = {one.id: (one, at) for one, at in live(db) if self.owns(at)}
        recorded = {record.proposal for record, _ in sound}
        gone = [
            (proposal, installation)
            for proposal, installation in ours.values()
            if proposal.status is ProposalStatus.APPLIED and proposal.id not in recorded
            if was_taken_out(here := in_checkout(installation, self.root))
            and not has_left_a_trace(here)
        ]
        return gone, [
            each for each in sound if self._is_news(db, *each, ours.get(each[0].proposal))
        ]

    def _has_a_say(self, db: Transaction, record: FixRecord) -> bool:
        """A record has none over the user's own fixes, or over another project's."""
        known, earlier = proposals.get(db, record.proposal), installations.get(db, record.proposal)
        if earlier and earlier.root is None:
            return False
        if known is None or known.change.add == record.fix:
            return True
        return self.owns(earlier) if earlier else not set(known.projects).isdisjoint(self.projects)

    def _is_news(
        self,
        db: Transaction,
        record: FixRecord,
        file: OwnFile,
        known: tuple[Proposal, Installation] | None,
    ) -> bool:
        if known is None:
            return self._has_a_say(db, record)
        proposal, installation = known
        if proposal.status is not ProposalStatus.APPLIED:
            return False  # An `apply` is under way, or was cut short.
        kept = records.file_in(in_checkout(installation, self.root))
        if not kept or kept.path != file.path or presence(kept) is not Presence.THERE:
            return True
        return not proposal.finding and _known_finding(db, record) is not None

    def _adopt(self, db: Transaction, record: FixRecord, file: OwnFile) -> None:
        known = proposals.get(db, record.proposal)
        earlier = installations.get(db, record.proposal)
        ours = earlier is not None and self.owns(earlier)
        name = earlier.profile if earlier and ours else self.projects[0]
        for other, installation in list(live(db)):
            same = installation.profile == name and other.change.component.id == record.fix.id
            if same and other.id != record.proposal:
                close(db, other, installation, REPOSITORY, f"replaced by {record.proposal}")
        proposal = _as_applied(record, name, known)
        proposal = replace(proposal, finding=proposal.finding or _known_finding(db, record))
        installations.put(
            db,
            Installation(
                proposal=proposal.id,
                profile=name,
                root=str(self.root),
                added=(*record.files, file),
                removed=in_checkout(earlier, self.root).removed if earlier and ours else (),
            ),
        )
        proposals.put(db, proposal, REPOSITORY, "adopted", record=file.path)
        _withdraw_twins(db, proposal)
        if record.fix not in (profile := profiles.live(db, name)).components:
            profile = profile.changed(Change(add=record.fix))
            why = f"found in {records.FOLDER}"
            profiles.add(db, replace(profile, proposal=proposal.id, reason=why), REPOSITORY)


def close(
    db: Transaction, proposal: Proposal, installation: Installation, actor: str, why: str
) -> None:
    """Notes that a fix has left the files."""
    installations.delete(db, proposal.id)
    if proposal.status is ProposalStatus.APPLIED:
        profile = profiles.live(db, installation.profile).changed(
            Change(remove=proposal.change.add)
        )
        profiles.add(db, replace(profile, proposal=proposal.id, reason=why), actor)
        closed = replace(proposal, status=ProposalStatus.ROLLED_BACK)
        proposals.put(db, closed, actor, "rolled_back", why=why)


def _withdraw_twins(db: Transaction, adopted: Proposal) -> None:
    """Nobody is asked to approve what a teammate has put in force."""
    fix = adopted.change.component
    for other in proposals.everything(db):
        theirs = other.change.add
        if not (other.waiting and theirs and theirs.kind is fix.kind) or other.change.remove:
            continue
        same_text = other.profile == adopted.profile and theirs.describe() == fix.describe()
        same_finding = other.finding and other.finding == adopted.finding and not other.decisions
        if same_text or same_finding:
            proposals.supersede(db, other, REPOSITORY)


def _known_finding(db: Transaction, record: FixRecord) -> str | None:
    return record.finding if record.finding and findings.get(db, record.finding) else None


def _as_applied(record: FixRecord, profile: str, known: Proposal | None) -> Proposal:
    """The files are the truth, so this is the one change of status that needs no transition."""
    reason = one_line(record.reason, 2000)
    if known and known.change.add == record.fix:
        proposal = known
    else:
        proposal = Proposal(
            id=record.proposal,
            profile=profile,
            change=Change(add=record.fix),
            title=known.title if known else one_line(record.fix.describe(), 120),
            rationale=reason,
            risk=Risk.MEDIUM,
            risk_reason="It came with the repository, and was not reviewed here.",
            created_at=known.created_at if known else now(),
            author=record.author,
            finding=known.finding if known else None,
            evidence=Proof.UNTESTED,
            decisions=known.decisions if known else (),
        )
    decisions = proposal.decisions
    if not any(e.choice is Choice.APPROVE and e.digest == proposal.digest for e in decisions):
        approval = Decision(
            choice=Choice.APPROVE,
            by=REPOSITORY,
            at=record.applied_at,
            digest=proposal.digest,
            note=reason,
            automatic=True,
        )
        decisions = (*decisions, approval)
    return replace(
        proposal,
        status=ProposalStatus.APPLIED,
        applied_at=record.applied_at,
        decisions=decisions,
        projects=tuple(dict.fromkeys((*proposal.projects, profile))),
    )

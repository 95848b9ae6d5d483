"""Brings a jam up to date with its submissions and reviews, and tells of a new champion."""

from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.stages import proposer
from woodshed.features.capsules.api import Capsules
from woodshed.features.jams import playbook, publishing, scoring, tables
from woodshed.features.jams.records import JamResult, Ledger, Submission
from woodshed.features.jobs.notices import notify
from woodshed.store import journal
from woodshed.store.database import Transaction

CHAMPION = "jam.champion"


def update_results(context: Context, jam_id: str, entered: Sequence[str] = ()) -> JamResult:
    """`entered` are the ids of the submissions that the caller wants to hear of."""
    user, open_queue = context.machine.user, proposer(context)
    with context.store.write() as db:
        before = tables.ledger(db, jam_id)
        ledger = _publish(db, before, user)
        champion, project = ledger.champion, ledger.jam.project
        new_champion = champion if champion and _is_new(champion, before.champion) else None
        if new_champion:
            details = {
                "jam": ledger.jam.name,
                "profile": new_champion.profile,
                "submission": new_champion.id,
            }
            journal.add(db, user, CHAMPION, jam_id, project=project, **details)
        finding, drafts = playbook.share(db, ledger, user, open_queue)
    if new_champion:
        name = ledger.jam.name
        message = (
            f"{new_champion.profile} is the champion of {name}, with {new_champion.score:.3f}. "
            f"Challenge it with `woodshed jam run {name} --challenge {new_champion.id[:8]}`."
        )
        notify(context, CHAMPION, jam_id, message)
    authors = {each.profile for each in ledger.submissions}
    earned = [each for each in Capsules(context).refresh() if each.profile in authors]
    unlocks = [each.proposal for each in earned if each.proposal and each.status == "earned"]
    waiting = [each.proposal.id for each in drafts if each.proposal and each.proposal.waiting]
    submissions = tuple(each for each in ledger.submissions if each.id in entered)
    return JamResult(
        jam=ledger.jam,
        submissions=submissions,
        leaderboard=tuple(scoring.leaderboard(ledger)),
        new_champion=new_champion.id if new_champion else None,
        finding=finding,
        proposals=tuple(dict.fromkeys(waiting + unlocks)),
        notes=(
            *dict.fromkeys(each.reason for each in drafts if each.reason),
            *(_challenge(each, ledger) for each in submissions if each.challenges),
        ),
    )


def _publish(db: Transaction, before: Ledger, user: str) -> Ledger:
    """Scores are worked out again, since the file's weights may have changed."""
    rules = before.jam.scoring
    scored = tuple(replace(e, score=scoring.score(e.effort, rules)) for e in before.submissions)
    ledger = publishing.settled(replace(before, submissions=scored))
    for old, new in zip(before.submissions, ledger.submissions, strict=True):
        if new != old:
            verb = "scored" if new.status is old.status else new.status.lower()
            tables.put_submission(db, new, user, verb)
    return ledger


def _is_new(champion: Submission, former: Submission | None) -> bool:
    """The same profile, taking the same steps a little faster, is no news."""
    return not former or (champion.profile, champion.approach) != (former.profile, former.approach)


def _challenge(challenger: Submission, ledger: Ledger) -> str:
    held = next(each for each in ledger.submissions if each.id == challenger.challenges)
    outcome = "beat" if challenger.passed and challenger.score < held.score else "did not beat"
    result = f"{challenger.score:.3f} to {held.score:.3f}" if challenger.passed else "it failed"
    return f"{challenger.profile} {outcome} the champion {held.profile}: {result}."

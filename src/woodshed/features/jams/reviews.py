"""Has profiles review submissions, and stores what they and people say."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from woodshed.context import Context
from woodshed.context.models import configured_model, open_model
from woodshed.core.errors import StoreError, WoodshedError
from woodshed.core.profiles import Profile
from woodshed.core.records import now
from woodshed.core.runs import Feedback, Judge
from woodshed.core.text import excerpt
from woodshed.features.capsules.unlocks import REVIEW
from woodshed.features.jams import publishing, reviewing, tables
from woodshed.features.jams.entries import CONTROLS
from woodshed.features.jams.records import Review, ReviewVerdict, Submission
from woodshed.features.jams.reviewing import Opinion
from woodshed.store import events, feedback

if TYPE_CHECKING:
    from woodshed.practice.runner import Runner


def dossier(context: Context, submission: Submission) -> str:
    with context.store.read() as db:
        jam = tables.ledger(db, submission.jam).jam
        return reviewing.dossier(jam, submission, events.of_run(db, submission.run))


def by_profile(
    context: Context, reviewer: Profile, submission: Submission, runner: Callable[[], "Runner"]
) -> Review:
    if reviewer.agent in CONTROLS:
        opinion = reviewing.by_checks(reviewer, submission)
        return keep(context, submission, reviewer.name, Judge.CHECK, opinion)
    text = dossier(context, submission)
    if reviewer.agent == "builtin":
        name = reviewer.model or configured_model(context) or "local"
        model = open_model(context, name, purpose="review", subject=submission.id)
        opinion = reviewing.by_model(model, reviewer, text)
    else:
        opinion = reviewing.in_sandbox(runner(), reviewer, text)
    return keep(context, submission, reviewer.name, Judge.MODEL, opinion)


def each_other(
    context: Context, jam_id: str, roster: Sequence[Profile], runner: "Runner"
) -> Iterator[Review | str]:
    """Each review that the roster has to write, or the reason why a profile could not write it."""
    for reviewer in {each.name: each for each in roster}.values():
        while True:
            with context.store.read() as db:
                due = publishing.next_to_review(reviewer.name, tables.ledger(db, jam_id))
            if due is None:
                break
            try:
                yield by_profile(context, reviewer, due, lambda: runner)
            except StoreError:
                raise
            except WoodshedError as error:
                yield str(error)
                break


def keep(
    context: Context, submission: Submission, reviewer: str, judge: Judge, opinion: Opinion
) -> Review:
    review = Review(
        id=secrets.token_hex(6),
        jam=submission.jam,
        submission=submission.id,
        reviewer=reviewer,
        judge=judge,
        verdict=opinion.verdict,
        notes=excerpt(opinion.notes.strip(), 4000),
        created_at=now(),
    )
    judgement = Feedback(
        id=review.id,
        judge=judge,
        name=REVIEW,
        # The checks have their say already, and must not pass for a peer's opinion as well.
        score=None if judge is Judge.CHECK else float(review.verdict is ReviewVerdict.APPROVE),
        raw=review.verdict,
        at=review.created_at,
        run=submission.run,
        comment=review.notes or None,
        author=reviewer,
    )
    with context.store.write() as db:
        tables.add_review(db, review, context.machine.user)
        feedback.put(db, [judgement])
    return review

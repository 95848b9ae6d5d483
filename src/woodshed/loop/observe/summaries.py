"""Keeps each run's counts and outcome in step with its events and feedback."""

from msgspec.structs import replace

from woodshed.core.errors import UsageError
from woodshed.core.records import fingerprint, now
from woodshed.core.reflection import RATING, outcome_of, summarise
from woodshed.core.runs import Feedback, Judge, Run
from woodshed.core.text import excerpt
from woodshed.store import events, feedback, journal, runs
from woodshed.store.database import Store, Transaction
from woodshed.store.schema import chunks


def catch_up(store: Store) -> None:
    """Sums up every run that has grown, those that a killed command left behind too."""
    with store.read() as db:
        behind = runs.unsummarised(db)
    for chunk in chunks(behind, 50):
        with store.write() as db:
            for run_id in chunk:
                refresh(db, runs.find(db, run_id))


def refresh(db: Transaction, run: Run) -> Run:
    run, found = summarise(run, events.of_run(db, run.id))
    feedback.put(db, found)
    run = replace(run, outcome=outcome_of(feedback.of_run(db, run.id)))
    runs.put_summary(db, run)
    return run


def rate(
    store: Store, run_id: str, user: str, up: bool | None, stars: int | None, comment: str | None
) -> Feedback:
    if up is not None and stars is not None:
        raise UsageError("Give a thumb or stars, not both.")
    if stars is not None:
        if not 1 <= stars <= 5:
            raise UsageError(f"Stars go from 1 to 5, not {stars}.")
        score, raw = (stars - 1) / 4, f"{stars} of 5 stars"
    elif up is not None:
        score, raw = float(up), "thumbs up" if up else "thumbs down"
    elif comment:
        score, raw = None, "comment"
    else:
        raise UsageError("Give --up, --down, --stars or --comment.")
    with store.write() as db:
        run, at = runs.find(db, run_id), now()
        rating = Feedback(
            id=fingerprint(run.id, user, at, length=16),
            judge=Judge.PERSON,
            name=RATING,
            score=score,
            raw=raw,
            at=at,
            run=run.id,
            comment=comment and excerpt(comment, 20_000),
            author=user,
        )
        feedback.put(db, [rating])
        refresh(db, run)
        journal.add(db, user, "run.rated", run.id, raw=raw)
    return rating

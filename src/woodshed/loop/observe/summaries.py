"""Keeps each run's counts and outcome in step with its events and feedback."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from woodshed.core.errors import UsageError
from woodshed.core.events import Event
from woodshed.core.records import fingerprint, now
from woodshed.core.reflection import RATING, outcome_of, summarise
from woodshed.core.runs import Feedback, Judge, Run
from woodshed.core.text import excerpt
from woodshed.store import events, feedback, journal, runs
from woodshed.store.database import Store, Transaction
from woodshed.store.sweep import sweep

_Summary = tuple[Run, int, list[Feedback]]


def catch_up(store: Store) -> None:
    """Sums up every run that has grown, those that a killed command left behind too."""
    with store.read() as db:
        behind = runs.unsummarised(db)
    for done in sweep(store, behind, _sum_up):
        with store.write() as db:
            _save(db, done)


def refresh(db: Transaction, run: Run) -> Run:
    ((run, revision),) = runs.with_revisions(db, [run.id])
    return _save(db, [_sum_up(run, revision, events.of_run(db, run.id))])[0]


def _sum_up(run: Run, revision: int, stream: Iterable[Event]) -> _Summary:
    summed, found = summarise(run, stream)
    return summed, revision, found


def _save(db: Transaction, done: Sequence[_Summary]) -> list[Run]:
    ids = [run.id for run, _, _ in done]
    stored = {run.id: (run, revision) for run, revision in runs.with_revisions(db, ids)}
    # A run that grew meanwhile is left to the command that made it grow.
    done = [each for each in done if each[0].id in stored and stored[each[0].id][1] == each[1]]
    feedback.put(db, [each for _, _, found in done for each in found])
    judged = defaultdict(list)
    for each in feedback.of_runs(db, ids):
        judged[each.run].append(each)
    saved = []
    for summed, revision, _ in done:
        project = stored[summed.id][0].project
        saved.append(replace(summed, project=project, outcome=outcome_of(judged[summed.id])))
        runs.put_summary(db, saved[-1], revision)
    return saved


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

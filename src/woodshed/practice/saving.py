"""Stores a practice run. Field statistics leave such runs out."""

from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.attempts import Attempt
from woodshed.core.events import Event, ModelCall, Usage
from woodshed.core.excerpts import safe_run
from woodshed.core.records import fingerprint, now
from woodshed.core.reflection import summarise
from woodshed.core.runs import Feedback, Judge, Outcome, Run
from woodshed.store import events, feedback, runs
from woodshed.store.database import Store


def usage_of(reported: Sequence[Event]) -> Usage:
    calls = [each.usage for each in reported if isinstance(each, ModelCall)]
    totals = {}
    for name in Usage.__struct_fields__:
        known = [value for each in calls if (value := getattr(each, name)) is not None]
        totals[name] = sum(known) if known else None
    return Usage(**totals)


def keep_run(store: Store, run: Run, attempt: Attempt) -> None:
    """Only the task's check judges it, whatever tests the agent ran on its way."""
    run, _ = summarise(safe_run(run), attempt.events)
    outcome = Outcome.SUCCESS if attempt.passed else Outcome.FAILURE
    run = replace(run, outcome=outcome if attempt.counts else None)
    judgement = Feedback(
        id=fingerprint(run.id, "task", length=16),
        judge=Judge.CHECK,
        name="task",
        score=float(attempt.passed) if attempt.counts else None,
        raw=attempt.ending if attempt.score is None else f"{attempt.score:g}",
        at=now(),
        run=run.id,
        comment=attempt.detail or None,
    )
    with store.write() as db:
        events.add(db, [events.row_of(*each) for each in events.distinct(attempt.events)])
        runs.grow(db, run)
        runs.put_summary(db, run, 1)
        feedback.put(db, [judgement])

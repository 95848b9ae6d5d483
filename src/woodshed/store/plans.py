"""The bandit's score: a query over the practice runs that followed a plan."""

from collections import Counter

import msgspec
from sqlalchemy import Connection, select

from woodshed.core.events import PlanStep
from woodshed.core.plans.choice import Score
from woodshed.core.runs import Outcome, Run
from woodshed.store import events, runs


def scores(db: Connection) -> dict[str, Score]:
    """By plan. The run's outcome counts, not the plan's own word that its steps went well."""
    practised = select(runs.table.c.id).where(runs.table.c.practice)
    query = (
        select(events.table.c.body, runs.table.c.body)
        .join(runs.table, runs.table.c.id == events.table.c.run)
        .where(events.table.c.run.in_(practised.correlate(None)))
        .where(events.table.c.kind == "plan_step")
    )
    followed = {}
    for step_body, run_body in db.execute(query):
        step = msgspec.json.decode(step_body, type=PlanStep)
        followed[step.plan, step.run] = run_body
    ended = Counter(
        (plan, msgspec.json.decode(body, type=Run).outcome) for (plan, _), body in followed.items()
    )
    return {
        plan: Score(successes=ended[plan, Outcome.SUCCESS], failures=ended[plan, Outcome.FAILURE])
        for plan, _ in ended
    }

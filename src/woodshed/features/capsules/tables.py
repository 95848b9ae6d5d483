"""The practice runs that unlock rules count: a query, with no table of its own."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, select

from woodshed.core.events import Event, PermissionPrompt, Status
from woodshed.core.runs import Feedback, Run
from woodshed.features.capsules.unlocks import Practised
from woodshed.store import events, feedback, profiles, runs
from woodshed.store.schema import chunks, load


def practised(db: Connection, names: Collection[str]) -> list[Practised]:
    """The runs of tagged tasks that these profiles played themselves."""
    players = {name: profiles.live(db, name).agent for name in names}
    every = load(db, select(runs.table.c.body).where(runs.table.c.practice), Run)
    theirs = [run for run in every if "tags" in run.context and _is_own(run, players)]
    judged: dict[str | None, list[Feedback]] = defaultdict(list)
    prompted, refused = Counter[str](), Counter[str]()
    for ids in chunks([run.id for run in theirs]):
        for each in feedback.of_runs(db, ids):
            judged[each.run].append(each)
        for event in _prompts_and_refusals(db, ids):
            prompted[event.run] += isinstance(event, PermissionPrompt)
            refused[event.run] += event.status is Status.REJECTED
    return [
        Practised(
            run=run.id,
            profile=run.context["profile"],
            task=run.context["task"],
            tags=tuple(json.loads(run.context["tags"])),
            # With nobody there to ask, a client refuses the call that would have been a prompt.
            permission_prompts=max(prompted[run.id], refused[run.id]),
            feedback=tuple(judged[run.id]),
        )
        for run in theirs
    ]


def _is_own(run: Run, players: dict[str, str | None]) -> bool:
    """Any client plays a project's profile, but the task's own solution earns it nothing."""
    name = run.context.get("profile")
    if name not in players:
        return False
    return run.source == players[name] if players[name] else run.source != "oracle"


def _prompts_and_refusals(db: Connection, run_ids: Collection[str]) -> list[Event]:
    column = events.table.c
    likely = (column.kind == "permission_prompt") | column.body.contains('"status":"rejected"')
    bodies = db.scalars(select(column.body).where(column.run.in_(run_ids), likely))
    return events.unpack(f"[{','.join(bodies)}]")

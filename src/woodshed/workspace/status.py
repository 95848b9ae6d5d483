"""Where things stand, and how applied fixes are doing in the field."""

from datetime import datetime, timedelta

from woodshed.context import Context
from woodshed.core.findings import FindingStatus
from woodshed.core.fix_states import FixState
from woodshed.core.monitoring import Alert, Watch
from woodshed.core.proposals import Checks, ProposalStatus
from woodshed.core.records import Record, now
from woodshed.core.tasks import Split
from woodshed.core.trials import Trial
from woodshed.features.jobs.api import Jobs
from woodshed.features.jobs.records import Activity
from woodshed.features.trials.monitoring import watches
from woodshed.store import alerts, findings, proposals, runs, trials
from woodshed.workspace.proposals import Proposals

ALERTS_SHOWN_FOR = timedelta(days=14)


class Overview(Record, frozen=True, kw_only=True):
    projects: tuple[str, ...]
    store: str
    runs: int
    last_run_at: datetime | None
    findings: int
    """The open ones."""
    proposals: dict[ProposalStatus, int]
    tasks: dict[Split, int]
    """This repository's checked ones."""
    trials: tuple[Trial, ...]
    """Running, interrupted or paused."""
    fixes: tuple[Watch, ...]
    unreplayed: tuple[str, ...]
    """Applied proposals that have not faced this repository's regression tasks."""
    alerts: tuple[Alert, ...]
    jobs: Activity
    states: tuple[FixState, ...] = ()
    """How each applied fix stands in the files, then any stray lines and records."""


def overview(context: Context) -> Overview:

    states = Proposals(context).states()
    scope = context.scope()
    with context.store.read() as db:
        field = runs.field(db, scope)
        found = findings.current(db, scope)
        drafted = {each.id: each for each in proposals.everything(db, scope)}
        unfinished = tuple(each for each in trials.everything(db, scope) if each.unfinished)
        raised = alerts.since(db, now() - ALERTS_SHOWN_FOR)
    fixes = watches(context, list(drafted.values()))
    splits = [task.split for task in context.library.checked()]
    statuses = [each.status for each in drafted.values()]
    unchecked = (Checks.NOT_RUN, Checks.EMPTY) if Split.REGRESSION in splits else ()
    return Overview(
        projects=tuple(sorted({run.project for run in field})),
        store=context.store.location,
        runs=len({run.root for run in field}),
        last_run_at=field[0].ended_at if field else None,
        findings=sum(each.status is FindingStatus.OPEN for each in found),
        proposals={status: statuses.count(status) for status in ProposalStatus},
        tasks={split: splits.count(split) for split in Split},
        trials=unfinished,
        fixes=tuple(fixes),
        states=tuple(states),
        jobs=Jobs(context).activity(),
        unreplayed=tuple(x.proposal for x in fixes if drafted[x.proposal].regression in unchecked),
        alerts=tuple(each for each in raised if each.proposal in drafted),
    )

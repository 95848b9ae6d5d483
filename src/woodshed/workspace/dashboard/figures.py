"""The figures that take all history to work out."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from woodshed.context import Context
from woodshed.core import trends
from woodshed.core.monitoring import Watch
from woodshed.core.projects import Scope
from woodshed.core.runs import Run
from woodshed.core.trends import Days
from woodshed.features.trials.monitoring import watches
from woodshed.loop.observe import summaries
from woodshed.store import browsing, findings, proposals
from woodshed.workspace.dashboard.recurrence import Recurrence, recurrences
from woodshed.workspace.dashboard.run_index import RunIndex


@dataclass(frozen=True)
class Figures:
    known_projects: tuple[str, ...]
    days: dict[str, Days]
    """Of field runs, by project."""
    practice: dict[str, dict[str, Days]]
    """Of practice runs, by profile and then project."""
    watches: dict[str, Watch]
    """By proposal."""
    recurrences: dict[str, Recurrence]
    """By finding."""
    runs: RunIndex

    def field_days(self, scope: Scope) -> list[Days]:
        return _within(self.days, scope)

    def practice_days(self, scope: Scope) -> dict[str, list[Days]]:
        """By profile."""
        found = {name: _within(each, scope) for name, each in self.practice.items()}
        return {name: days for name, days in found.items() if days}


def progress(context: Context) -> object:
    with context.store.read() as db:
        return browsing.progress(db)


def work_out(context: Context) -> Figures:
    summaries.catch_up(context.store)
    with context.store.read() as db:
        drafted = proposals.everything(db)
    watched = watches(context, drafted)
    with context.store.read() as db:
        field = browsing.latest_runs(db, None, practice=False)
        practice = browsing.latest_runs(db, None, practice=True)
        recurring = recurrences(db, findings.current(db), field)
    players = _grouped(practice, lambda run: run.context.get("profile") or run.source)
    return Figures(
        known_projects=context.known_projects(),
        days=_days(field),
        practice={name: _days(runs) for name, runs in players.items()},
        watches={each.proposal: each for each in watched},
        recurrences=recurring,
        runs=RunIndex(field),
    )


def _within(days: dict[str, Days], scope: Scope) -> list[Days]:
    return [each for project, each in days.items() if scope is None or project in scope]


def _days(runs: Iterable[Run]) -> dict[str, Days]:
    projects = _grouped(runs, lambda run: run.project)
    return {name: trends.by_day(found) for name, found in projects.items()}


def _grouped(runs: Iterable[Run], key: Callable[[Run], str]) -> dict[str, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return dict(sorted(groups.items()))

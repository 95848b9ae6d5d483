"""The figures that take all history to work out. They are kept, and renewed behind the pages."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from woodshed.core import trends
from woodshed.core.monitoring import Watch
from woodshed.core.runs import Run
from woodshed.core.trends import Sums
from woodshed.loop.observe import summaries
from woodshed.store import browsing, proposals
from woodshed.workspace.context import Context
from woodshed.workspace.status import watches

_PATIENCE_SECONDS = 0.1
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Figures:
    progress: tuple[int | None, ...]
    """How far the store had got."""
    known_projects: tuple[str, ...]
    days: dict[str, dict[date | None, Sums]]
    """Of field runs, by project."""
    practice: dict[str, dict[date | None, Sums]]
    """Of practice runs, by profile."""
    watches: dict[str, Watch]
    """By proposal."""


class Keeper:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._renewal: threading.Thread | None = None
        self.figures = _work_out(context)

    def renew(self) -> bool:
        """Whether the figures are current. It waits a moment at most, and the work goes on."""
        with self._context.store.read() as db:
            progress = browsing.progress(db)
        if progress == self.figures.progress:
            return True
        with self._lock:
            if not (self._renewal and self._renewal.is_alive()):
                self._renewal = threading.Thread(target=self._renew, daemon=True)
                self._renewal.start()
            renewal = self._renewal
        renewal.join(_PATIENCE_SECONDS)
        return progress == self.figures.progress

    def _renew(self) -> None:
        try:
            self.figures = _work_out(self._context)
        except Exception:
            _log.exception("The figures could not be renewed")


def _work_out(context: Context) -> Figures:
    with context.store.read() as db:
        progress = browsing.progress(db)
    summaries.catch_up(context.store)
    with context.store.read() as db:
        field = browsing.latest_runs(db, None, practice=False)
        practice = browsing.latest_runs(db, None, practice=True)
        drafted = proposals.everything(db)
    return Figures(
        progress=progress,
        known_projects=context.known_projects(),
        days=_days(field, lambda run: run.project),
        practice=_days(practice, lambda run: run.context.get("profile") or run.source),
        watches={each.proposal: each for each in watches(context, drafted)},
    )


def _days(runs: Iterable[Run], key: Callable[[Run], str]) -> dict[str, dict[date | None, Sums]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return {name: trends.by_day(groups[name]) for name in sorted(groups)}

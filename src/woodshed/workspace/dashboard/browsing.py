"""Runs, timelines and histories, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from woodshed.context import Context
from woodshed.context.stages import installer
from woodshed.core.errors import NotFoundError
from woodshed.core.events import Event
from woodshed.core.findings import Evidence
from woodshed.core.fix_states import FixState
from woodshed.core.instructions.files import Loading
from woodshed.core.monitoring import Alert
from woodshed.core.projects import in_scope
from woodshed.core.proposals import Proposal, ProposalStatus
from woodshed.core.records import now
from woodshed.core.runs import Feedback, Run
from woodshed.features.recipes.records import RecipeRun
from woodshed.features.recipes.tables import recipe_runs
from woodshed.integrations.agents.instruction_files import instruction_files
from woodshed.store import alerts, browsing, feedback, journal, runs, schema
from woodshed.store.database import Transaction
from woodshed.workspace.status import ALERTS_SHOWN_FOR

EVENTS_A_PAGE = 150
_BEFORE_EVIDENCE, _AFTER_EVIDENCE, _MAX_TO_RECOVERY = 3, 3, 20


@dataclass(frozen=True)
class Timeline:
    """A stretch of one run."""

    run: Run
    events: list[Event]
    start: int
    length: int
    """Of the whole."""

    @property
    def later(self) -> int:
        return max(self.length - self.start - len(self.events), 0)


class Browsing:
    def __init__(self, context: Context) -> None:
        self._context = context

    def runs(self, ids: Sequence[str]) -> list[Run]:
        with self._context.store.read() as db:
            return browsing.runs_named(db, ids)

    def practice_runs(self, offset: int, limit: int) -> list[Run]:
        """Newest first."""
        with self._context.store.read() as db:
            return browsing.latest_runs(db, self._context.scope(), True, offset, limit)

    def failed_calls(self, run_id: str) -> list[str]:
        with self._context.store.read() as db:
            return browsing.failed_calls(db, run_id)

    def timeline(self, run_id: str, *, page: int = 1, showing: str | None = None) -> Timeline:
        """That page, unless another one has the event `showing`."""
        with self._context.store.read() as db:
            run = runs.get(db, run_id) or runs.find(db, run_id)
            if showing and (place := browsing.position(db, run.id, showing)) is not None:
                page = place // EVENTS_A_PAGE + 1
            return _stretch(db, run, (page - 1) * EVENTS_A_PAGE, EVENTS_A_PAGE)

    def around(self, evidence: Evidence) -> Timeline | None:
        """From shortly before a mistake to shortly after the recovery from it."""
        with self._context.store.read() as db:
            run, seen = runs.get(db, evidence.run), evidence.event
            if run is None or (place := browsing.position(db, run.id, seen)) is None:
                return None
            mended = browsing.position(db, run.id, evidence.recovery_event or seen) or place
            last = mended if place < mended <= place + _MAX_TO_RECOVERY else place
            start = max(place - _BEFORE_EVIDENCE, 0)
            return _stretch(db, run, start, last + _AFTER_EVIDENCE + 1 - start)

    def feedback(self, run_id: str) -> list[Feedback]:
        with self._context.store.read() as db:
            return feedback.of_run(db, run_id)

    def history(self, subject: str) -> list[journal.Entry]:
        with self._context.store.read() as db:
            return journal.entries(db, subject)

    def states(self, among: Sequence[Proposal]) -> list[FixState]:
        applied = [each for each in among if each.status is ProposalStatus.APPLIED]
        found = installer(self._context).states(applied) if applied else []
        return [each for each in found if each.proposal]

    def instruction_paths(self) -> list[str]:
        """The files of this checkout that could hold a lesson. None for another project."""
        if not in_scope(self._context.projects(), self._context.scope()):
            return []
        files = instruction_files(self._context.root)
        return [each.path for each in files if each.loading is not Loading.SKILL]

    def recipe_runs(self) -> list[RecipeRun]:
        """Newest first."""
        with self._context.store.read() as db:
            return recipe_runs.everything(db, self._context.scope())[::-1]

    def recipe_run(self, run_id: str) -> RecipeRun:
        with self._context.store.read() as db:
            return schema.find(db, recipe_runs.table, run_id, RecipeRun, "recipe")

    def recipe_pages(self, run: RecipeRun) -> dict[str, Path]:
        """By title. Only those in this data folder: a shared store could name any file."""
        folder = self._context.store.folder.resolve()
        paths = {title: Path(path).resolve() for title, path in run.files.items()}
        return {
            title: path
            for title, path in paths.items()
            if path.suffix == ".html" and path.is_relative_to(folder) and path.is_file()
        }

    def recipe_page(self, run_id: str, title: str) -> bytes:
        if (path := self.recipe_pages(self.recipe_run(run_id)).get(title)) is None:
            raise NotFoundError(f"This run left no page named {title!r} on this machine.")
        return path.read_bytes()

    def alerts(self) -> list[Alert]:
        with self._context.store.read() as db:
            return alerts.since(db, now() - ALERTS_SHOWN_FOR)


def _stretch(db: Transaction, run: Run, start: int, limit: int) -> Timeline:
    events = browsing.timeline(db, run.id, start, limit)
    return Timeline(run, events, start, browsing.timeline_length(db, run.id))

"""The one way into the store for runs and events, whoever reports them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.events import Event, ToolCall
from woodshed.core.excerpts import safe_event, safe_run
from woodshed.core.machine import Machine
from woodshed.core.projects import (
    UNKNOWN,
    Checkout,
    project_of_folder,
    project_of_remote,
    remote_in,
)
from woodshed.core.runs import Run
from woodshed.store import events, folders, runs
from woodshed.store.database import Transaction

Locate = Callable[[Path], Checkout | None]


@dataclass(frozen=True)
class Prepared:
    """Runs and events, redacted."""

    runs: list[Run]
    rows: list[events.Row]


def prepare(reported: Sequence[Run], raw: Sequence[Event]) -> Prepared:
    safe = [safe_run(_with_hint(run, raw)) for run in reported]
    return Prepared(safe, events.rows_of(raw, safe_event))


class Ingest:
    def __init__(self, machine: Machine, locate: Locate) -> None:
        self._machine = machine
        self._locate = locate
        self._checkouts: dict[str, Checkout | None] = {}
        self._remembered: dict[str, str] | None = None

    def add(self, db: Transaction, reported: Sequence[Run], raw: Sequence[Event]) -> set[str]:
        """Redacts and stores. Returns the runs that grew; a run that only replays is not kept."""
        return self.store(db, prepare(reported, raw))

    def store(self, db: Transaction, prepared: Prepared) -> set[str]:
        grown = events.add(db, prepared.rows)
        headers = {run.id: self._file(db, run) for run in prepared.runs}
        for run_id in sorted(grown):
            if run := headers.get(run_id) or runs.get(db, run_id):
                runs.grow(db, run)
        return grown

    def _file(self, db: Transaction, run: Run) -> Run:
        project = run.project or self._project(db, run)
        return replace(run, project=project, user=run.user or self._machine.user)

    def _project(self, db: Transaction, run: Run) -> str:
        """What the run recorded, else what git says now, else what we remember, else the folder."""
        recorded, hinted = project_of_remote(run.remote), project_of_remote(run.remote_hint)
        if not run.folder:
            return recorded or hinted or UNKNOWN
        if self._remembered is None:
            self._remembered = folders.projects(db, self._machine.host)
        if run.folder not in self._checkouts:
            path = Path(run.folder)
            self._checkouts[run.folder] = self._locate(path) if path.is_absolute() else None
        checkout = self._checkouts[run.folder]
        root = checkout.root if checkout else project_of_folder(run.folder)
        project = recorded or (checkout and checkout.project) or self._recall(root) or hinted
        for folder in {root, run.folder} if project else ():
            self._remember(db, self._remembered, folder, project or root)
        return project or root

    def _recall(self, folder: str) -> str | None:
        """A deleted checkout's subfolders belong to it. A home under git owns no project."""
        known, above = self._remembered or {}, folder
        while above and above not in known:
            above = re.sub(r"[/\\]*[^/\\]*$", "", above)
        return known.get(above) if above == folder or above != str(self._machine.home) else None

    def _remember(self, db: Transaction, known: dict[str, str], folder: str, project: str) -> None:
        before = known.get(folder, folder)
        if known.get(folder) != project:
            known[folder] = project
            folders.put(db, self._machine.host, folder, project)
            if before != project and before == folder:
                runs.move_origin(db, before, project)


def _with_hint(run: Run, raw: Sequence[Event]) -> Run:
    calls = (each for each in raw if isinstance(each, ToolCall) and each.run == run.id)
    here = (call for call in calls if call.folder in (None, run.folder))
    hint = None if run.remote else next(filter(None, map(remote_in, here)), None)
    return replace(run, remote_hint=hint) if hint else run

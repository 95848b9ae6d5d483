"""Finds the project of runs that were filed under a folder because git could not be asked."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from woodshed.core.machine import Machine
from woodshed.core.projects import is_folder, same_spelling
from woodshed.core.worktrees import originals
from woodshed.loop.observe.ingest import Locate
from woodshed.store import folders, runs
from woodshed.store.database import Store, Transaction


def join_projects(store: Store, machine: Machine, locate: Locate) -> None:
    """Removed worktrees join their repository, and the spellings of one folder each other."""
    with store.read() as db:
        moves = dict(_moves(db, machine, locate))
    if not moves:
        return
    with store.write() as db:
        for folder, project in moves.items():
            project = moves.get(project, project)
            if project != folder:
                folders.put(db, machine.host, folder, project)
                runs.move_origin(db, folder, project)


def _moves(db: Transaction, machine: Machine, locate: Locate) -> Iterator[tuple[str, str]]:
    remembered = folders.projects(db, machine.host)
    loose = [each for each in runs.projects(db) if is_folder(each)]
    known = {each: each for each in loose} | remembered
    spelled: dict[str, str] = {}
    for folder in (*remembered, *loose):
        spelled.setdefault(same_spelling(folder), known[folder])

    def project_at(folder: str) -> str | None:
        checkout = locate(Path(folder)) if Path(folder).is_absolute() else None
        if checkout and checkout.root == folder:
            return checkout.project
        return spelled.get(same_spelling(folder))

    for folder in (each for each in loose if each not in remembered):
        if (project := spelled[same_spelling(folder)]) != folder:
            yield folder, project
        elif not _exists(folder):
            candidates = _originals(db, folder, remembered, str(machine.home))
            found = set(filter(None, map(project_at, candidates))) - {folder}
            if len(found) == 1:
                yield folder, found.pop()


def _originals(db: Transaction, folder: str, known: Mapping[str, str], home: str) -> set[str]:
    branches = {run.context.get("branch", "") for run in runs.field(db, (folder,), 20)}
    return set(originals(folder, branches - {""}, known)) - {home, ""}


def _exists(folder: str) -> bool:
    try:
        return Path(folder).is_dir()
    except OSError:
        return False

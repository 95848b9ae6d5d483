"""The one way into the store for runs and events, whoever reports them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.events import Action, Event, ToolCall
from woodshed.core.excerpts import safe_event, safe_run
from woodshed.core.machine import Machine
from woodshed.core.projects import (
    UNKNOWN,
    Checkout,
    project_of_folder,
    project_of_remote,
    remote_in,
)
from woodshed.core.redaction import Known, redact, remembering
from woodshed.core.reflection import outcome_of, summarise
from woodshed.core.runs import Feedback, Run
from woodshed.store import events, feedback, folders, runs, scans
from woodshed.store.database import Transaction

_SETTINGS_FILE = re.compile(r"(?i)\.env|secret|credential|\.(?:\w+rc|pgpass|tfvars|ini|cnf|conf)$")
_SETTINGS_CHARS = 20_000

Locate = Callable[[Path], Checkout | None]


Scanner = Callable[[Run, Sequence[Event]], list[scans.Row]]
"""What diagnosis would note about a run's first revision."""


@dataclass(frozen=True)
class Digest:
    """A run summed up and scanned while its events were at hand. It holds if they are all new."""

    run: Run
    feedback: list[Feedback]
    scans: list[scans.Row]


@dataclass(frozen=True)
class Prepared:
    """Runs and events, redacted."""

    runs: list[Run]
    rows: list[events.Row]
    digests: dict[str, Digest]
    secrets: frozenset[str] = frozenset()
    """What was taken out, to be hidden in other files too. It is never stored."""


def prepare(
    reported: Sequence[Run], raw: Sequence[Event], whole: bool = False, scan: Scanner | None = None
) -> Prepared:
    """`whole` says that these are all the events of a file."""
    active = defaultdict(list)
    for event in raw:
        active[event.run].append(event)
    with remembering(Known()) as known:
        timed, rows = _redacted(events.distinct(raw), known)
        safe = [safe_run(_with_hint(run, active[run.id])) for run in reported if run.id in active]
    by_run = defaultdict(list)
    for _, event in sorted(timed, key=itemgetter(0)) if whole else ():
        by_run[event.run].append(event)
    digests = {run.id: _digest(run, by_run[run.id], scan) for run in safe if run.id in by_run}
    return Prepared(safe, rows, digests, frozenset(known.values))


def _redacted(
    raw: Sequence[tuple[str, Event]], known: Known
) -> tuple[list[tuple[str, Event]], list[events.Row]]:
    for _, event in raw:
        read = isinstance(event, ToolCall) and event.action is Action.READ and event
        if read and read.output and any(map(_SETTINGS_FILE.search, read.paths)):
            redact(read.output[:_SETTINGS_CHARS])  # It is not kept, but its secrets turn up later.
    timed = [(at, safe_event(event)) for at, event in raw]
    rows = [events.row_of(at, event) for at, event in timed]
    for index, row in enumerate(rows if known.values else ()):
        if known.may_be_in(row[-1]):  # It stood bare before it was met with its name.
            at, event = raw[index]
            timed[index] = at, safe_event(event)
            rows[index] = events.row_of(*timed[index])
    return timed, rows


def _without(known: Known, piece: Prepared) -> Prepared:
    """Hides what other files showed to be secret. Its runs are then summed up from the store."""
    known.add(piece.secrets)
    if not known.values or not any(known.spans("".join(row[-1] for row in piece.rows))):
        return piece
    with remembering(known):
        found = events.unpack(f"[{','.join(row[-1] for row in piece.rows)}]")
        rows = [
            events.row_of(row[3], safe_event(event)) if known.may_be_in(row[-1]) else row
            for row, event in zip(piece.rows, found, strict=True)
        ]
        return Prepared(list(map(safe_run, piece.runs)), rows, {})


def _digest(run: Run, ordered: Sequence[Event], scan: Scanner | None) -> Digest:
    run, found = summarise(run, ordered)
    run = replace(run, outcome=outcome_of(sorted(found, key=feedback.order)))
    return Digest(run, found, scan(run, ordered) if scan and not run.practice else [])


class Ingest:
    def __init__(self, machine: Machine, locate: Locate) -> None:
        self._machine = machine
        self._locate = locate
        self._secrets = Known()
        self._checkouts: dict[str, Checkout | None] = {}
        self._remembered: dict[str, str] | None = None

    def add(self, db: Transaction, reported: Sequence[Run], raw: Sequence[Event]) -> set[str]:
        """Redacts and stores. Returns the runs that grew; a run that only replays is not kept."""
        return self.store(db, [prepare(reported, raw)])[0]

    def store(self, db: Transaction, pieces: Sequence[Prepared]) -> list[set[str]]:
        """The runs that each piece made grow."""
        grown, used = [], []
        for piece in (_without(self._secrets, each) for each in pieces):
            changed, repeating = events.add(db, piece.rows)
            grown.append(changed)
            headers = {run.id: self._file(db, run) for run in piece.runs}
            for run_id in sorted(changed):
                known, digest = runs.get(db, run_id), piece.digests.get(run_id)
                if digest and not known and run_id not in repeating:
                    filed = headers[run_id]
                    run = replace(digest.run, project=filed.project, user=filed.user)
                    runs.add(db, run, summarised=True)
                    used.append(digest)
                elif header := headers.get(run_id) or known:
                    runs.grow(db, header)
        feedback.put(db, [each for digest in used for each in digest.feedback])
        scans.put(db, [row for digest in used for row in digest.scans])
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
    calls = (each for each in raw if isinstance(each, ToolCall))
    here = (call for call in calls if call.folder in (None, run.folder))
    hint = None if run.remote else next(filter(None, map(remote_in, here)), None)
    return replace(run, remote_hint=hint) if hint else run

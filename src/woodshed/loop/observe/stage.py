"""Reads what is new in the transcripts under some paths.

Each batch is stored together with its cursor, and events have stable ids. So a kill at any
moment loses nothing, and two commands at once double nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from woodshed.core.machine import Machine
from woodshed.core.projects import Checkout, is_folder
from woodshed.core.reports import Observation, Skipped
from woodshed.core.sources import Source
from woodshed.integrations.parallel import ordered_map
from woodshed.loop.observe import summaries
from woodshed.loop.observe.checkpoints import committed
from woodshed.loop.observe.discovery import Candidate, candidates
from woodshed.loop.observe.ingest import Ingest, Locate, Scanner
from woodshed.loop.observe.reading import Piece, Reader
from woodshed.loop.observe.unfiled_runs import join_projects
from woodshed.store import journal, runs, transcripts
from woodshed.store.database import Store
from woodshed.store.transcripts import Bookmark

Progress = Callable[[int, int], None]
"""Told the bytes read so far, and the bytes to read in all."""

_GROUP_BYTES = 6 * 1024 * 1024
_LARGE_BYTES = 64 * 1024 * 1024
"""A larger file is streamed here, so that its rows are never all in memory."""

_Group = list[tuple[Candidate, Bookmark]]


@dataclass
class Observer:
    store: Store
    machine: Machine
    sources: Sequence[Source]
    locate: Locate
    progress: Progress | None = None
    scan: Callable[[], Scanner] | None = None
    """Called only if there is something to read, since detectors take time to load."""
    _skipped: list[Skipped] = field(default_factory=list)
    _grown: set[str] = field(default_factory=set)
    _files: set[Path] = field(default_factory=set)

    def observe(self, roots: Sequence[Path], clone: Checkout | None = None) -> Observation:
        """With a `clone`, its checkpoints too: last, so that a client's own log comes first."""
        with self.store.read() as db:
            stamps = transcripts.stamps(db, self.machine.host)
        self._ingest(candidates(roots, self._skipped, stamps))
        if clone:
            in_git = committed(self.store, clone, self.sources, self._skipped)
            self._ingest([each for each in in_git if stamps.get(each.name) != each.stamp])
        if self._files:
            join_projects(self.store, self.machine, self.locate)
        summaries.catch_up(self.store)
        return Observation(
            files=len(self._files), runs=len(self._grown), skipped=tuple(self._skipped)
        )

    def _ingest(self, changed: Sequence[Candidate]) -> None:
        total, read = sum(each.size for each in changed), dict[Path, int]()
        ingest, done = Ingest(self.machine, self.locate), 0
        for pieces in self._read(changed):
            self._save(ingest, pieces)
            for piece in pieces:
                done += piece.bytes_read - read.get(piece.candidate.path, 0)
                read[piece.candidate.path] = piece.bytes_read
            if self.progress:
                self.progress(done, total)

    def _read(self, changed: Sequence[Candidate]) -> Iterator[list[Piece]]:
        """What to store in each transaction, in the order of the files."""
        reader = Reader(self.sources, self.scan() if self.scan and changed else None)

        def read_group(group: _Group) -> list[Piece]:
            return [piece for each in group for piece in reader.pieces(*each)]

        for large, alike in groupby(changed, lambda each: each.size > _LARGE_BYTES):
            files = list(alike)
            groups = self._groups(files)
            if large:
                for (file,) in groups:
                    yield from ([piece] for piece in reader.pieces(*file))
            else:
                worthwhile = sum(each.size for each in files) > 2 * _GROUP_BYTES
                yield from ordered_map(read_group, groups, worthwhile)

    def _groups(self, files: Sequence[Candidate]) -> Iterator[_Group]:
        group, size = [], 0
        for file in files:
            group.append(file)
            size += file.size
            if size > _GROUP_BYTES or file is files[-1]:
                with self.store.read() as db:
                    names = [each.name for each in group]
                    marks = transcripts.bookmarks(db, self.machine.host, names)
                yield [(each, marks.get(each.name, Bookmark())) for each in group]
                group, size = [], 0

    def _save(self, ingest: Ingest, pieces: Sequence[Piece]) -> None:
        for piece in pieces:
            name, partly = piece.candidate.name, piece.prepared is not None
            self._skipped += [
                Skipped(path=name, reason=each, partly=partly) for each in piece.problems
            ]
        read = {each.candidate.name: each.bookmark for each in pieces if each.bookmark}
        prepared = [(each.candidate, each.prepared) for each in pieces if each.prepared]
        if not prepared:
            return
        with self.store.write() as db:
            grown = ingest.store(db, [each for _, each in prepared])
            for (file, _), ids in zip(prepared, grown, strict=True):
                if ids:
                    journal.add(
                        db, self.machine.user, "transcript.read", file.name, runs=sorted(ids)
                    )
            transcripts.put(db, self.machine.host, read)
        self._grown.update(*grown)
        self._files.update(file.path for file, _ in prepared)


def name_project(store: Store, roots: Sequence[Path], project: str, user: str, every: bool) -> None:
    """Files the runs read from `roots` under one project: `every` one, or those with no remote."""
    with store.write() as db:
        found = [run for run in runs.read_from(db, map(str, roots)) if run.project != project]
        if moved := [run for run in found if every or is_folder(run.project)]:
            runs.rename(db, moved, project)
            journal.add(db, user, "project.named", project, runs=[run.id for run in moved])

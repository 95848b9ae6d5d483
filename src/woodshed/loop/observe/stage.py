"""Reads what is new in the transcripts under some paths.

Each batch is stored together with its cursor, and events have stable ids. So a kill at any
moment loses nothing, and two commands at once double nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.machine import Machine
from woodshed.core.projects import is_folder
from woodshed.core.reports import Observation, Skipped
from woodshed.core.sources import Batch, Source
from woodshed.integrations.agents.transcript_files import HEAD_BYTES, head_of
from woodshed.loop.observe import summaries
from woodshed.loop.observe.discovery import Candidate, candidates
from woodshed.loop.observe.ingest import Ingest, Locate
from woodshed.store import journal, runs, transcripts
from woodshed.store.database import Store
from woodshed.store.transcripts import Bookmark

Progress = Callable[[int, int], None]
"""Told the bytes read so far, and the bytes to read in all."""

_UNKNOWN_FORMAT = "not a transcript in a format that Woodshed reads"


@dataclass
class Observer:
    store: Store
    machine: Machine
    sources: Sequence[Source]
    locate: Locate
    progress: Progress | None = None
    _skipped: list[Skipped] = field(default_factory=list)
    _grown: set[str] = field(default_factory=set)
    _files: set[Path] = field(default_factory=set)

    def observe(self, roots: Sequence[Path]) -> Observation:
        with self.store.read() as db:
            stamps = transcripts.stamps(db, self.machine.host)
        found = candidates(roots, self._skipped)
        changed = [each for each in found if stamps.get(each.name) != each.stamp]
        total, done = sum(each.size for each in changed), 0
        ingest = Ingest(self.machine, self.locate)
        for candidate in changed:
            for source, batch in self._batches(candidate):
                self._save(ingest, candidate, source, batch)
                if self.progress:
                    self.progress(done + min(batch.bytes_read, candidate.size), total)
            done += candidate.size
        summaries.catch_up(self.store)
        return Observation(
            files=len(self._files), runs=len(self._grown), skipped=tuple(self._skipped)
        )

    def _batches(self, candidate: Candidate) -> Iterator[tuple[Bookmark, Batch]]:
        """Each batch with the bookmark to leave. Only the last one marks the file as read."""
        with self.store.read() as db:
            mark = transcripts.bookmark(db, self.machine.host, candidate.name)
        previous = None
        try:
            source = self._recognise(candidate)
            if source is None:
                if candidate.expected:
                    self._skip(candidate, _UNKNOWN_FORMAT)
                return
            cursor = mark.cursor if mark.source == source.name else None
            for batch in source.read(candidate.path, cursor):
                if previous:
                    yield Bookmark(source=source.name, cursor=previous.cursor), previous
                previous = batch
            last = previous or Batch(cursor=cursor)
            yield Bookmark(source=source.name, cursor=last.cursor, stamp=candidate.stamp), last
        except Exception as error:  # Whatever a file does to its reader, its neighbours go on.
            self._skip(candidate, _cause(error))
            if previous and source:
                yield Bookmark(source=source.name, cursor=previous.cursor), previous

    def _recognise(self, candidate: Candidate) -> Source | None:
        # The second look is for a transcript that opens with one huge line.
        for size in (HEAD_BYTES, 300 * HEAD_BYTES) if candidate.expected else (HEAD_BYTES,):
            head = head_of(candidate.path, size)
            for source in self.sources:
                if source.recognises(candidate.path, head):
                    return source
            if head.startswith((b"\xff\xfe", b"\xfe\xff")) and candidate.expected:
                raise WoodshedError("saved as UTF-16; save it as UTF-8")
            if len(head) < size - 3:
                break
        return None

    def _save(self, ingest: Ingest, candidate: Candidate, mark: Bookmark, batch: Batch) -> None:
        for problem in batch.problems:
            self._skip(candidate, problem)
        reported = [replace(run, transcript=candidate.name) for run in batch.runs]
        with self.store.write() as db:
            grown = ingest.add(db, reported, batch.events)
            transcripts.put(db, self.machine.host, candidate.name, mark)
            if grown:
                user = self.machine.user
                journal.add(db, user, "transcript.read", candidate.name, runs=sorted(grown))
        self._grown |= grown
        self._files.add(candidate.path)

    def _skip(self, candidate: Candidate, reason: str) -> None:
        self._skipped.append(Skipped(path=candidate.name, reason=reason))


def name_project(store: Store, roots: Sequence[Path], project: str, user: str, every: bool) -> None:
    """Files the runs read from `roots` under one project: `every` one, or those with no remote."""
    with store.write() as db:
        found = [run for run in runs.read_from(db, map(str, roots)) if run.project != project]
        if moved := [run for run in found if every or is_folder(run.project)]:
            runs.rename(db, moved, project)
            journal.add(db, user, "project.named", project, runs=[run.id for run in moved])


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or "cannot be read"
    if isinstance(error, WoodshedError):
        return str(error)
    return f"its reader failed with {type(error).__name__}; please report this"

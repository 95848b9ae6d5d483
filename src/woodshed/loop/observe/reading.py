"""Turns files into pieces that are ready to store. Touches no store, so any process can do it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.sources import Batch, Source
from woodshed.integrations.agents.transcript_files import HEAD_BYTES, from_memory, head_of
from woodshed.loop.observe.checkpoints import Committed
from woodshed.loop.observe.discovery import Candidate
from woodshed.loop.observe.ingest import Prepared, Scanner, prepare
from woodshed.store.transcripts import Bookmark

_UNKNOWN_FORMAT = "not a transcript in a format that Woodshed reads"


@dataclass(frozen=True)
class Piece:
    candidate: Candidate
    problems: Sequence[str] = ()
    bookmark: Bookmark | None = None
    """None if nothing could be read. Only a file's last piece marks it as read to its end."""
    prepared: Prepared | None = None
    bytes_read: int = 0


class Reader:
    def __init__(self, sources: Sequence[Source], scan: Scanner | None) -> None:
        self._scan = scan
        self._sources = list(sources)

    def pieces(self, candidate: Candidate, mark: Bookmark) -> Iterator[Piece]:
        previous, held = None, ExitStack()
        try:
            if isinstance(candidate, Committed):
                held.enter_context(from_memory(candidate.path, candidate.snapshot.read()))
            source = self._recognise(candidate)
            if source is None:
                yield Piece(candidate, [_UNKNOWN_FORMAT] if candidate.expected else [])
                return
            cursor = mark.cursor if mark.source == source.name else None
            whole = cursor is None
            for batch in source.read(candidate.path, cursor):
                if previous:
                    whole = False
                    yield _piece(candidate, source, previous)
                previous = batch
            last, previous = previous or Batch(cursor=cursor), None
            yield _piece(candidate, source, last, candidate.stamp, whole, self._scan)
        except Exception as error:  # Whatever a file does to its reader, its neighbours go on.
            if previous and source:
                yield _piece(candidate, source, previous)
            yield Piece(candidate, [_cause(error)])
        finally:
            held.close()

    def _recognise(self, candidate: Candidate) -> Source | None:
        # The second look is for a transcript that opens with one huge line.
        for size in (HEAD_BYTES, 300 * HEAD_BYTES) if candidate.expected else (HEAD_BYTES,):
            head = head_of(candidate.path, size)
            for source in self._sources:
                if source.recognises(candidate.path, head):
                    # The next file is likely to be of the same kind.
                    self._sources.sort(key=lambda each: each is not source)
                    return source
            if head.startswith((b"\xff\xfe", b"\xfe\xff")) and candidate.expected:
                raise WoodshedError("saved as UTF-16; save it as UTF-8")
            if len(head) < size - 3:
                break
        return None


def _piece(
    candidate: Candidate,
    source: Source,
    batch: Batch,
    stamp: str | None = None,
    whole: bool = False,
    scan: Scanner | None = None,
) -> Piece:
    reported = [replace(run, transcript=run.transcript or candidate.name) for run in batch.runs]
    if isinstance(candidate, Committed):
        author = candidate.snapshot.author
        reported = [replace(run, project=candidate.project, user=author) for run in reported]
    return Piece(
        candidate,
        batch.problems,
        Bookmark(source=source.name, cursor=batch.cursor, stamp=stamp),
        prepare(reported, batch.events, whole, scan),
        min(batch.bytes_read, candidate.size),
    )


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or "cannot be read"
    if isinstance(error, WoodshedError):
        return str(error)
    return f"its reader failed with {type(error).__name__}; please report this"

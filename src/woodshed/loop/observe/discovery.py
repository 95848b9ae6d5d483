"""Lists the files that may be transcripts."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from woodshed.core.reports import Skipped
from woodshed.core.text import without_surrogates

_NEVER_LOGS = {".git", "node_modules", "__pycache__", ".venv", "tool-results"}
_LIKELY = (".jsonl", ".ndjson", ".zst", ".traj")


@dataclass(frozen=True)
class Candidate:
    path: Path
    size: int
    modified_ns: int
    expected: bool
    """It was named, or looks like a transcript. If nobody can read it, the user should know."""

    @property
    def name(self) -> str:
        return without_surrogates(str(self.path))

    @property
    def stamp(self) -> str:
        return f"{self.size}:{self.modified_ns}"


def candidates(
    roots: Iterable[Path], skipped: list[Skipped], read: Mapping[str, str | None] | None = None
) -> list[Candidate]:
    """Oldest first, so that an original claims its events before a fork replays them.

    `read` has the stamp that each file had when it was read. One that still has it is left out.
    """

    def report(error: OSError) -> None:
        path = without_surrogates(str(error.filename))
        skipped.append(Skipped(path=path, reason=error.strerror or str(error)))

    def walk(root: Path) -> Iterator[str]:
        for folder, subfolders, names in os.walk(root, onerror=report):
            subfolders[:] = [name for name in subfolders if name not in _NEVER_LOGS]
            present = set(names)
            for name in names:
                # While a file is being compressed both forms exist, and the plain one is whole.
                if not (name.endswith(".zst") and name[:-4] in present):
                    yield f"{folder.rstrip(os.sep)}{os.sep}{name}"

    found: dict[Path, Candidate] = {}
    for root in roots:
        # Years of history are mostly files that have not changed, which need no `Path`.
        for name in walk(root) if root.is_dir() else [str(root)]:
            try:
                status = os.stat(name)  # noqa: PTH116
            except OSError as error:
                report(error)
                continue
            size, modified = status.st_size, _modified(name, status)
            if read and read.get(without_surrogates(name)) == f"{size}:{modified}":
                continue
            if stat.S_ISREG(status.st_mode) and size:
                path = Path(name)
                expected = path == root or path.name.lower().endswith(_LIKELY)
                found[path] = Candidate(path, size, modified, expected)
    return sorted(found.values(), key=lambda each: (each.modified_ns, each.path))


def _modified(name: str, status: os.stat_result) -> int:
    """While a SQLite database is open, its changes go to a log beside it."""
    try:
        log = Path(f"{name}-wal").stat().st_mtime_ns if name.endswith(".db") else 0
    except OSError:
        log = 0
    return max(status.st_mtime_ns, log)

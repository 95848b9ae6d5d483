"""The instruction files that a checkout had at an earlier time, as far as git tells."""

import bisect
import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from woodshed.core.instructions.files import InstructionFile
from woodshed.integrations import git
from woodshed.integrations.agents.instruction_files import (
    MAX_FILE_BYTES,
    WorkingTree,
    decoded,
    files_in,
)

_LINK = "120000"
_ROOT_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
_LITERAL = "--literal-pathspecs"
"""A partial clone would otherwise fetch what it lacks."""

_Entry = tuple[str, str]
"""A mode and an object's id."""


class InstructionHistory:
    """A change counts from when it reached this branch or, uncommitted, from when it was saved."""

    def __init__(self, root: Path, times: Sequence[datetime]) -> None:
        self._working = WorkingTree(root)
        self.files = files_in(self._working)
        paths = sorted({*self._working.candidates(), *(each.path for each in self.files)})
        self._versions: dict[object, list[InstructionFile]] = {}
        self._moments: list[float] = []
        self._states: list[dict[str, _Entry]] = [{}]
        self._texts: dict[str, str] = {}
        self._saved: dict[str, float] = {}
        if self.files and times:
            self._read(root, [*paths, *_ROOT_NAMES], times)

    def at(self, time: datetime) -> list[InstructionFile]:
        """One of the `times`. Equal versions are the same list."""
        index = bisect.bisect(self._moments, time.timestamp())
        saved = frozenset(path for path, at in self._saved.items() if at <= time.timestamp())
        if (index, saved) not in self._versions:
            tree = _PastTree(self._states[index], self._texts, saved, self._working)
            self._versions[index, saved] = files_in(tree)
        return self._versions[index, saved]

    def _read(self, root: Path, paths: Sequence[str], times: Sequence[datetime]) -> None:
        listed = os.fsdecode(
            git.output(root, _LITERAL, "ls-tree", "-z", "HEAD", "--", *paths) or b""
        )
        rows = (row.partition("\t") for row in listed.split("\0") if row)
        head = {path: (about.split()[0], about.split()[2]) for about, _, path in rows}
        self._states = [head]
        for moment, before in _changes(root, paths, min(times)):
            self._moments.insert(0, min([moment, *self._moments[:1]]))
            self._states.insert(0, {p: e for p, e in (self._states[0] | before).items() if e[1]})
        used = {bisect.bisect(self._moments, each.timestamp()) for each in times}
        states = (head, *(self._states[index] for index in used))
        self._texts = _blobs(root, {blob for state in states for _, blob in state.values()})
        committed = _PastTree(head, self._texts, frozenset(), self._working)
        for path in paths:
            if (now := self._working.read(path)) and now != committed.read(path):
                with suppress(OSError):
                    self._saved[path] = (root / path).stat().st_mtime


@dataclass(frozen=True)
class _PastTree:
    entries: Mapping[str, _Entry]
    texts: Mapping[str, str]
    saved: frozenset[str]
    working: WorkingTree

    def candidates(self) -> set[str]:
        return {*self.entries, *self.saved}

    def read(self, path: str) -> tuple[str, str] | None:
        if path in self.saved:
            return self.working.read(path)
        for _ in range(3):
            mode, blob = self.entries.get(path, ("", ""))
            if mode != _LINK or blob not in self.texts:
                return (path, self.texts[blob]) if blob in self.texts else None
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), self.texts[blob]))
        return None


def _changes(
    root: Path, paths: Sequence[str], since: datetime
) -> Iterator[tuple[float, dict[str, _Entry]]]:
    """Newest first: when each commit came, and what it replaced. A new file replaced no object."""
    options = ("--first-parent", "-m", "--raw", "--root", "--no-abbrev", "--no-renames", "-z")
    start = f"--max-age={int(since.timestamp())}"
    log = git.output(root, _LITERAL, "log", *options, "--format=%x01%ct", start, "--", *paths)
    for commit in os.fsdecode(log or b"").split("\x01")[1:]:
        moment, *fields = commit.split("\0")
        rows = zip((each.strip("\n:").split() for each in fields[::2]), fields[1::2], strict=False)
        yield float(moment), {p: (row[0], row[2] if row[2].strip("0") else "") for row, p in rows}


def _blobs(root: Path, ids: set[str]) -> dict[str, str]:
    data = git.output(root, _LITERAL, "cat-file", "--batch", given="\n".join(ids).encode()) or b""
    texts, at = {}, 0
    while (end := data.find(b"\n", at)) > 0:
        name, kind, *size = data[at:end].decode().split()
        at = end + 1 + (int(size[0]) + 1 if size else 0)
        if kind == "blob" and int(size[0]) <= MAX_FILE_BYTES:
            texts[name] = decoded(data[end + 1 : at - 1])
    return texts

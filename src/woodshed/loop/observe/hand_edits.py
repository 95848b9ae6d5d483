"""Notices what changes in a file after an agent has finished with it."""

import difflib
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from woodshed.core.events import Action, Actor, FileChange, Status, ToolCall
from woodshed.core.records import fingerprint, now
from woodshed.core.runs import Run
from woodshed.integrations import git
from woodshed.store import events, runs
from woodshed.store.database import Transaction

_RUNS_AT_START = 10
_MAX_FILES = 500
_MAX_FILE_BYTES = 256 * 1024
_SLACK = timedelta(seconds=0.5)
_LONGEST_CALL = timedelta(minutes=10)
_FOLLOWED_FOR = timedelta(hours=12)

Stamp = tuple[int, int] | None


@dataclass
class _Followed:
    run: Run
    since: datetime
    stamp: Stamp
    text: str


class HandEdits:
    """Holds, in memory only, each file as the agent left it."""

    def __init__(self) -> None:
        self._revisions: dict[str, int] | None = None
        self._edits: set[str] = set()
        self._files: dict[Path, _Followed] = {}
        self._calls: dict[str, list[tuple[Path, datetime, datetime]]] = {}
        """For each run: where and when its latest calls may have written."""

    def stamps(self) -> dict[Path, Stamp]:
        return {path: _stamp(path) for path in self._files}

    def accounted_for(self) -> dict[Path, Stamp]:
        return {path: each.stamp for path, each in self._files.items()}

    def catch_up(self, db: Transaction) -> None:
        """Takes in the runs that grew. A file that an agent has just edited starts afresh."""
        before, self._revisions = self._revisions, runs.revisions(db)
        if before is None:
            grown = runs.field(db, limit=_RUNS_AT_START)[::-1]
        else:
            keys = [key for key, revision in self._revisions.items() if before.get(key) != revision]
            grown = [runs.find(db, key) for key in keys]
        for run in grown:
            calls = [each for each in events.of_run(db, run.id) if isinstance(each, ToolCall)]
            self._calls[run.id] = list(_spans(run, calls[-50:]))
            for call in calls:
                edited = call.action is Action.EDIT and call.status is Status.SUCCESS
                if edited and call.id not in self._edits:
                    self._edits.add(call.id)
                    self._follow(run, call)
        kept = list(self._files.items())[-_MAX_FILES:]
        self._files = {path: each for path, each in kept if now() - each.since < _FOLLOWED_FOR}

    def changes(self, settled: dict[Path, Stamp]) -> Iterator[tuple[Run, FileChange]]:
        """Of the files that still have the stamps that they had before the logs were read."""
        for path, known in self._files.items():
            stamp = _stamp(path)
            if stamp == known.stamp or path not in settled or stamp != settled[path]:
                continue
            before, text = known.text, _text(path) if stamp else ""
            known.stamp, known.text = stamp, before if text is None else text
            if text is None or text == before:
                continue
            at = datetime.fromtimestamp(stamp[1] / 1e9, UTC) if stamp else now()
            lines = difflib.unified_diff(
                before.splitlines(), text.splitlines(), str(path), str(path), lineterm=""
            )
            change = FileChange(
                id=fingerprint(known.run.id, str(path), stamp or at, length=16),
                run=known.run.id,
                at=at,
                actor=self._author(path, at),
                path=str(path),
                diff="\n".join(lines),
                digest=hashlib.sha256(text.encode()).hexdigest() if stamp else None,
            )
            yield known.run, change

    def _follow(self, run: Run, call: ToolCall) -> None:
        for name in call.paths:
            path = Path(call.folder or run.folder or "", name)
            self._files.pop(path, None)
            if path.is_absolute() and (text := _text(path)) is not None:
                self._files[path] = _Followed(run, now(), _stamp(path), text)

    def _author(self, path: Path, at: datetime) -> Actor:
        spans = (span for each in self._calls.values() for span in each)
        if any(start <= at <= end and path.is_relative_to(where) for where, start, end in spans):
            return Actor.AGENT
        return Actor.SYSTEM if _git_moved(path, at) else Actor.USER


def _spans(run: Run, calls: list[ToolCall]) -> Iterator[tuple[Path, datetime, datetime]]:
    for call in calls:
        if call.at and call.actor is Actor.AGENT and call.action in (Action.SHELL, Action.EDIT):
            took = timedelta(seconds=call.seconds or 0)
            if call.status is None:
                took = _LONGEST_CALL
            folder = Path(call.folder or run.folder or "/")
            for where in [folder / name for name in call.paths] or [Path(run.folder or folder)]:
                yield where, call.at - _SLACK, call.at + took + _SLACK


def _git_moved(path: Path, at: datetime) -> bool:
    """Whether a checkout, pull, reset or stash wrote the file."""
    log = git.own_path(path.parent, "logs/HEAD")
    try:
        lines = log.read_bytes().splitlines()[-20:] if log else []
        moves = [line.split(b"\t", 1) for line in lines if b"\t" in line]
        times = [int(who.split()[-2]) for who, what in moves if not what.startswith(b"commit")]
    except (OSError, ValueError, IndexError):
        return False
    return any(abs(time - at.timestamp()) <= 2 for time in times)


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def _text(path: Path) -> str | None:
    """None for what has no diff worth reading."""
    try:
        if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
            return None
        content = path.read_bytes()
    except (OSError, ValueError):
        return None
    return None if b"\0" in content else content.decode(errors="replace")

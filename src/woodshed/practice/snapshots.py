# On 100,000 files, pathlib would take longer than the disk.
# ruff: noqa: PTH101, PTH102, PTH108, PTH115, PTH123, PTH211
"""Cheap copies of folders.

A snapshot names each file by its content. A copy is never thrown away: the next run takes it and
puts back only what differs, even if that run is of another task. On Linux a large copy is watched,
so that only what was touched gets a look. Otherwise it costs one `stat` for each file.
"""

import contextlib
import hashlib
import os
import shutil
import stat
import tempfile
import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from woodshed.practice.changes import Changes

Entry = tuple[int, str]
"""The mode, with a file's digest or a link's target."""
Snapshot = dict[str, Entry]
"""By relative path. A folder comes before what it holds."""
_Signature = tuple[int, int, int]
_FOLDER = stat.S_IFDIR | 0o755
_WORTH_WATCHING = 1000


@dataclass
class _Copy:
    folder: Path
    written: dict[str, tuple[Entry, _Signature]] = field(default_factory=dict)
    holds: Snapshot = field(default_factory=dict)
    changes: Changes | None = None


class Copies:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._blobs = str(folder / "blobs")
        Path(self._blobs).mkdir(parents=True)
        self._idle: list[_Copy] = []
        self._watched: list[Changes] = []
        self._lock = threading.Lock()

    def take(self, folder: Path) -> Snapshot:
        """The folder may be deleted afterwards, but not changed: its files are shared."""
        snapshot: Snapshot = {}
        for name, entry in _walk(folder):
            mode = entry.stat(follow_symlinks=False).st_mode
            if stat.S_ISDIR(mode):
                snapshot[name] = _FOLDER, ""
            elif stat.S_ISLNK(mode):
                snapshot[name] = mode, os.readlink(entry.path)
            elif stat.S_ISREG(mode):
                snapshot[name] = mode, self._keep(entry.path)
        return snapshot

    @contextlib.contextmanager
    def copy(self, snapshot: Snapshot) -> Iterator[Path]:
        """A folder that holds exactly the snapshot, and that nobody else is using."""
        with self._lock:
            self._idle.sort(key=lambda each: each.holds is snapshot)
            copy = self._idle.pop() if self._idle else None
        if copy is not None:
            try:
                self._restore(copy, snapshot)
            except (OSError, RecursionError):  # The last agent left it beyond repair.
                copy = None
        if copy is None:
            copy = _Copy(Path(tempfile.mkdtemp(dir=self._folder)))
            self._restore(copy, snapshot)
        if copy.changes is None and len(snapshot) >= _WORTH_WATCHING:
            copy.changes = Changes(str(copy.folder))
            self._watched.append(copy.changes)
            _watch(copy.changes, snapshot)
        try:
            yield copy.folder
        finally:
            with self._lock:
                self._idle.append(copy)

    def write(self, snapshot: Snapshot, folder: Path) -> None:
        """A copy for the caller to keep."""
        folder.mkdir(exist_ok=True)
        self._restore(_Copy(folder), snapshot)

    def close(self) -> None:
        for changes in self._watched:
            changes.close()

    def _keep(self, path: str) -> str:
        with open(path, "rb", buffering=0) as file:
            digest = hashlib.sha256(file.read(1 << 16))
            while data := file.read(1 << 20):
                digest.update(data)
        name = digest.hexdigest()[:32]
        blob = f"{self._blobs}/{name}"
        try:
            os.link(path, blob)
        except FileExistsError:
            pass
        except OSError:
            with contextlib.suppress(FileExistsError):
                _clone(path, blob, 0o600)
        return name

    def _restore(self, copy: _Copy, snapshot: Snapshot) -> None:
        copy.folder.chmod(0o755)
        suspects = _suspects(copy, snapshot)
        wanted = snapshot if suspects is None else _parts(snapshot, suspects)
        good = set()
        for name, found in _found(copy.folder, suspects):
            path, entry = f"{copy.folder}/{name}", snapshot.get(name)
            if not stat.S_ISDIR(found.st_mode):
                if copy.written.get(name) == (entry, _signature(found)):
                    good.add(name)
                else:
                    os.unlink(path)
            elif entry and entry[0] == _FOLDER:
                if found.st_mode != _FOLDER:
                    os.chmod(path, 0o755)
                good.add(name)
            else:
                remove(Path(path))
        for name, entry in wanted.items():
            if name not in good:
                path = f"{copy.folder}/{name}"
                self._write(path, *entry)
                copy.written[name] = entry, _signature(os.lstat(path))
        copy.holds = snapshot
        if copy.changes:
            _watch(copy.changes, wanted)

    def _write(self, path: str, mode: int, content: str) -> None:
        if mode == _FOLDER:
            os.mkdir(path, 0o755)
        elif stat.S_ISLNK(mode):
            os.symlink(content, path)
        else:
            _clone(f"{self._blobs}/{content}", path, mode & 0o777)


def _watch(changes: Changes, entries: Snapshot) -> None:
    """From now on: what came before was our own doing."""
    for name, (mode, _) in entries.items():
        if mode == _FOLDER:
            changes.watch(name)
    changes.take()


def _suspects(copy: _Copy, snapshot: Snapshot) -> list[str] | None:
    """The paths under which the copy may differ, none inside another. None for anywhere."""
    touched = copy.changes.take() if copy.changes else None
    if touched is None:
        return None
    if copy.holds is not snapshot:
        touched.update(name for name, _ in copy.holds.items() ^ snapshot.items())
    suspects = [name for name in touched if touched.isdisjoint(_parents(name))]
    try:
        # A write through a hard link is reported under the link's name alone.
        files = (each for _, each in _found(copy.folder, suspects) if stat.S_ISREG(each.st_mode))
        return None if any(each.st_nlink > 1 for each in files) else suspects
    except PermissionError:
        return None


def _parents(name: str) -> Iterator[str]:
    while name := name.rpartition("/")[0]:
        yield name


def _parts(snapshot: Snapshot, names: Collection[str]) -> Snapshot:
    """These entries, with all that they hold."""
    parts = {name: snapshot[name] for name in names if name in snapshot}
    if folders := tuple(f"{name}/" for name, (mode, _) in parts.items() if mode == _FOLDER):
        parts |= {name: entry for name, entry in snapshot.items() if name.startswith(folders)}
    return parts


def _found(folder: Path, names: Collection[str] | None) -> Iterator[tuple[str, os.stat_result]]:
    """What is at and under these paths, or else anywhere in the folder."""
    if names is None:
        yield from ((name, entry.stat(follow_symlinks=False)) for name, entry in _walk(folder))
    for name in names or ():
        try:
            found = os.lstat(f"{folder}/{name}")
        except FileNotFoundError:
            continue
        yield name, found
        if stat.S_ISDIR(found.st_mode):
            yield from ((f"{name}/{inner}", each) for inner, each in _found(folder / name, None))


def overlaid(below: Snapshot, above: Snapshot) -> Snapshot:
    """Nothing from below ends up inside what is a link or a file above."""
    merged = dict(above)
    for name, entry in below.items():
        parent = name.rpartition("/")[0]
        if not parent or merged.get(parent) == (_FOLDER, ""):
            merged.setdefault(name, entry)
    return merged


def remove(folder: Path) -> None:
    """Also what an agent or a package manager has made read-only."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        folder.chmod(0o700)
        for _, entry in _walk(folder):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, 0o700)
        shutil.rmtree(folder)


def _signature(found: os.stat_result) -> _Signature:
    """No program can change a file and keep its change time."""
    return found.st_ino, found.st_size, found.st_ctime_ns


def _walk(folder: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Follows no link. The caller may remove or unlock a folder before it is entered."""
    pending = [(str(folder), "")]
    while pending:
        path, prefix = pending.pop()
        with contextlib.suppress(FileNotFoundError), os.scandir(path) as listing:
            entries = list(listing)
            pending += [
                (each.path, f"{prefix}{each.name}/")
                for each in entries
                if each.is_dir(follow_symlinks=False)
            ]
            yield from ((prefix + each.name, each) for each in entries)


def _clone(source: str, target: str, mode: int) -> None:
    """Copy-on-write where Linux can (Btrfs, XFS, ZFS). Times are kept for build tools' sake."""
    with open(source, "rb", buffering=0) as old, open(target, "xb") as new:
        found = os.fstat(old.fileno())
        with contextlib.suppress(AttributeError, OSError):
            os.copy_file_range(old.fileno(), new.fileno(), found.st_size)
        shutil.copyfileobj(old, new)
        new.flush()
        os.fchmod(new.fileno(), mode)
        os.utime(new.fileno(), ns=(found.st_atime_ns, found.st_mtime_ns))

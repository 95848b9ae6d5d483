"""A tool that may write works on a copy of the project. Only a call that ends well is kept."""

import contextlib
import os
import shutil
import stat
import threading
from collections.abc import Iterator
from pathlib import Path

from woodshed.core.errors import RefusedError
from woodshed.integrations.code.repository import listed_files
from woodshed.integrations.files import write_atomically

_INSTRUCTIONS = {"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md"}
_CLIENT_SETTINGS = {"opencode.json", "opencode.jsonc"}
_BLOCK_BYTES = 4096
_POLL_SECONDS = 0.05


class Staging:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self.folder = root, folder
        self._originals: dict[str, tuple[int, ...]] = {}
        for name in listed_files(root):
            source = root / name
            if source.is_file() and not source.is_symlink() and not name.startswith(".woodshed/"):
                self._originals[name] = _stamp(source.lstat())
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source, folder / name)
        self._before = {name: _stamp(about) for name, about in self._entries()}
        self._size = self._bytes()

    @contextlib.contextmanager
    def watched(self, limit_mb: int) -> Iterator[threading.Event]:
        """The event is set once the copy has grown by more than the limit."""
        full, done = threading.Event(), threading.Event()

        def watch() -> None:
            while not full.is_set():
                last = done.wait(_POLL_SECONDS)
                if self._bytes() - self._size > limit_mb << 20:
                    full.set()
                if last:
                    return

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield full
        finally:
            done.set()
            watcher.join()

    def changes(self) -> tuple[str, ...]:
        """Plain files that are new, changed or gone. New hidden ones are caches, and dropped."""
        after = {name: about for name, about in self._entries() if stat.S_ISREG(about.st_mode)}
        changed = [
            name
            for name in sorted(after.keys() | self._originals.keys())
            if name not in after or _stamp(after[name]) != self._before.get(name)
            if name in self._originals or not (_hidden(name) or "__pycache__" in name)
        ]
        for name in changed:
            target = self._root / name
            if _hidden(name) or target.name.lower() in _INSTRUCTIONS | _CLIENT_SETTINGS:
                raise RefusedError(f"{name} is a hidden file or one that instructs agents")
            if target.resolve() != target:
                raise RefusedError(f"{name} lies behind a link")
            if (_stamp(target.lstat()) if target.exists() else None) != self._originals.get(name):
                raise RefusedError(f"{name} is ignored by git, or changed while the tool ran")
        return tuple(changed)

    def keep(self, changed: tuple[str, ...]) -> None:
        for name in changed:
            staged = self.folder / name
            if staged.resolve() == staged and staged.is_file():
                write_atomically(self._root / name, staged.read_bytes())
            else:
                (self._root / name).unlink(missing_ok=True)

    def _entries(self) -> Iterator[tuple[str, os.stat_result]]:
        for parent, folders, files in os.walk(self.folder):
            for path in (Path(parent, name) for name in (*folders, *files)):
                with contextlib.suppress(OSError):
                    yield path.relative_to(self.folder).as_posix(), path.lstat()

    def _bytes(self) -> int:
        return sum(max(about.st_size, _BLOCK_BYTES) for _, about in self._entries())


def _hidden(name: str) -> bool:
    return name.startswith(".") or "/." in name


def _stamp(about: os.stat_result) -> tuple[int, ...]:
    return about.st_size, about.st_mtime_ns, about.st_ctime_ns

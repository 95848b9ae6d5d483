"""A runner's temporary folder. The next runner clears what a killed one left behind."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from woodshed.integrations.sandboxes.sharing import temporary_folder
from woodshed.practice.snapshots import remove

_PREFIX = "woodshed-practice-"


class Scratch:
    def __init__(self) -> None:
        for left in temporary_folder().glob(f"{_PREFIX}*"):
            with contextlib.suppress(OSError, Timeout):
                found = left.lstat()
                # A new folder may not have been locked yet.
                if found.st_uid == os.getuid() and found.st_mtime < time.time() - 60:
                    with FileLock(left / "lock", timeout=0):
                        remove(left)
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=temporary_folder())).resolve()
        self._lock = FileLock(self.folder / "lock", thread_local=False)
        self._lock.acquire()

    @contextlib.contextmanager
    def new(self) -> Iterator[Path]:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        try:
            yield folder
        finally:
            with contextlib.suppress(OSError, RecursionError):
                remove(folder)

    def close(self) -> None:
        with contextlib.suppress(OSError, RecursionError):
            remove(self.folder)
        self._lock.release()

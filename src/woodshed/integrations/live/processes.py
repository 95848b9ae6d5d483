"""Runs a command as if we were not there, and measures it."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING

from woodshed.core.events import Resources, Status
from woodshed.core.records import Record, now

if TYPE_CHECKING:
    from resource import struct_rusage

_FORWARDED = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM")
_FROM_THE_KEYBOARD = ("SIGINT", "SIGQUIT")
_BLOCK_BYTES = 512


class Finished(Record, frozen=True, kw_only=True):
    at: datetime
    seconds: float
    exit_code: int
    """As a shell gives it: 128 and its number for a signal."""
    signal: int | None = None
    resources: Resources | None = None
    error: str | None = None
    """Why it could not start."""

    @property
    def status(self) -> Status:
        if self.signal == signal.SIGINT:
            return Status.INTERRUPTED
        return Status.FAILURE if self.exit_code else Status.SUCCESS


def run(argv: Sequence[str], environment: Mapping[str, str]) -> Finished:
    """The command gets our streams, and the signals that are sent to us."""
    at, start = now(), time.monotonic()
    try:
        child = subprocess.Popen(argv, env=environment, close_fds=False)
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        cause = f"{argv[0]}: {'command not found' if missing else error.strerror}"
        return Finished(at=at, seconds=0, exit_code=127 if missing else 126, error=cause)
    with _forwarding(child.pid):
        if sys.platform == "win32":
            code, resources = child.wait(), None
        else:
            _, status, usage = os.wait4(child.pid, 0)
            code = child.returncode = os.waitstatus_to_exitcode(status)
            resources = _resources(usage)
    return Finished(
        at=at,
        seconds=round(time.monotonic() - start, 3),
        exit_code=128 - code if code < 0 else code,
        signal=-code if code < 0 else None,
        resources=resources,
    )


def end_like(finished: Finished) -> None:
    """Dies of the command's signal: a shell stops a loop only for a child that did."""
    if finished.signal:
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(finished.signal, signal.SIG_DFL)
        os.kill(os.getpid(), finished.signal)
    sys.exit(finished.exit_code)


def own_resources() -> Resources | None:
    if sys.platform == "win32":
        return None
    import resource

    return _resources(resource.getrusage(resource.RUSAGE_SELF))


def _resources(usage: "struct_rusage") -> Resources:
    return Resources(
        cpu_seconds=round(usage.ru_utime + usage.ru_stime, 3),
        memory_mb=round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), 1),
        read_bytes=usage.ru_inblock * _BLOCK_BYTES,
        write_bytes=usage.ru_oublock * _BLOCK_BYTES,
    )


@contextmanager
def _forwarding(pid: int) -> Iterator[None]:
    def forward(number: int, _frame: object) -> None:
        # A terminal signals its whole foreground group, so the command has this one already.
        if not (signal.Signals(number).name in _FROM_THE_KEYBOARD and _in_the_foreground()):
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    before = {}
    with suppress(ValueError):  # Only the main thread gets signals.
        for number in (getattr(signal, name) for name in _FORWARDED if hasattr(signal, name)):
            before[number] = signal.signal(number, forward)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _in_the_foreground() -> bool:
    if sys.platform == "win32":
        return True
    for stream in range(3):
        with suppress(OSError):
            return os.tcgetpgrp(stream) == os.getpgrp()
    return False

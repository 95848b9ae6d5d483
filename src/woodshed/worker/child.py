"""Does each job in a process of its own, so that it can be stopped and takes its memory along."""

import contextlib
import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from typing import Any

from woodshed.features.jobs.records import Job
from woodshed.features.jobs.tries import Report, interruption
from woodshed.worker.performing import WorkerSetup, perform

_GRACE_SECONDS = 10
_LOOK_SECONDS = 1
_MAX_TEMPORARY_PATH = 70
"""The fork server's socket adds 32 bytes to it, and a socket's path has room for 103."""


def _processes() -> Any:
    """A fork server starts a child in milliseconds, with none of this process's threads."""
    socket_fits = len(os.fsencode(tempfile.gettempdir())) <= _MAX_TEMPORARY_PATH
    if not socket_fits or "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    multiprocessing.set_forkserver_preload(["woodshed.worker.preload"])
    return multiprocessing.get_context("forkserver")


def perform_apart(setup: WorkerSetup, job: Job, objection: Callable[[], Report | None]) -> Report:
    """`objection` is asked every second. If it has a report, the work is stopped."""
    processes = _processes()
    inbox, outbox = processes.Pipe(duplex=False)
    child = processes.Process(target=_main, args=(setup, job, outbox))
    child.start()
    outbox.close()
    try:
        while not wait([inbox, child.sentinel], _LOOK_SECONDS):
            if stopped := objection():
                child.terminate()
                return stopped
        with contextlib.suppress(EOFError):
            if inbox.poll():
                report: Report = inbox.recv()
                return report
        child.join(_GRACE_SECONDS)
        return interruption(f"Its process died with status {child.exitcode}.")
    finally:
        inbox.close()
        child.join(_GRACE_SECONDS)
        _kill_group(child.pid)
        child.kill()
        child.join()
        child.close()


def _main(setup: WorkerSetup, job: Job, outbox: Connection) -> None:
    if sys.platform != "win32":
        os.setsid()  # Ctrl-C is for the worker, which then puts the job back.
    # Leaving by an exception closes the runner, and that stops its sandboxes.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_die_with_worker, daemon=True).start()
    logging.basicConfig(format="woodshed: %(message)s")
    report = perform(setup, job)
    with contextlib.suppress(BrokenPipeError):
        outbox.send(report)


def _die_with_worker() -> None:
    if worker := multiprocessing.parent_process():
        wait([worker.sentinel])
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        _kill_group(os.getpid())


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)

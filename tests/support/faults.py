"""Runs a job in a forked process, and strikes it at its nth write to the store or to a file."""

import errno
import itertools
import os
import shutil
import signal
import sqlite3
import sys
import traceback

from sqlalchemy import Engine, event

from woodshed import WoodshedError

FINISHED, REFUSED, CRASHED = 0, 1, 2
_FILE_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "tempfile.mkstemp"}


def kill(in_store):
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk(in_store):
    if in_store:
        raise sqlite3.OperationalError("database or disk is full")
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _run(job, fault, point):
    """Returns whether the fault struck. From `point` on, every write meets it."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        status, writes = CRASHED, itertools.count(1)

        def write(in_store):
            if next(writes) >= point:
                os.write(writer, b"!")
                fault(in_store)

        def statement(cursor, sql, *_):
            if sql.lstrip().upper().startswith(("INSERT", "UPDATE", "DELETE", "CREATE", "ALTER")):
                write(True)

        try:
            event.listen(Engine, "do_execute", statement)
            event.listen(Engine, "do_executemany", statement)
            if fault is kill:
                event.listen(Engine, "commit", lambda _: write(True))
            changes = _FILE_CHANGES if fault is kill else {"tempfile.mkstemp"}
            sys.addaudithook(lambda name, _: name in changes and write(False))
            job()
            status = FINISHED
        except WoodshedError as error:
            status = REFUSED if "full" in str(error) or "No space" in str(error) else CRASHED
            print(error, file=sys.stderr)
        except BaseException:
            traceback.print_exc()
        finally:
            sys.stderr.flush()
            os._exit(status)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        struck = bool(pipe.read())
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (FINISHED, REFUSED, -signal.SIGKILL), f"no clear error at write {point}"
    return struck


def at_each_point(job, fault, folder, every=1):
    """Yields after each struck run of `job`, with `folder` as it was before the first."""
    saved, here = shutil.copytree(folder, f"{folder}-saved", symlinks=True), os.getcwd()  # noqa: PTH109
    for point in itertools.count(1, every):
        shutil.rmtree(folder)
        shutil.copytree(saved, folder, symlinks=True)
        os.chdir(here)
        if not _run(job, fault, point):
            assert point > 3, "the job hardly wrote"
            return
        yield point

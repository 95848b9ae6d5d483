"""Logs Woodshed's own commands to a file, so that none of them waits for the store to do so."""

import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import asdict

from woodshed.core.callers import Caller, caller_of
from woodshed.core.errors import WoodshedError
from woodshed.core.events import Resources
from woodshed.core.excerpts import COMMAND_CHARS, safe_value
from woodshed.core.records import Record, now
from woodshed.core.text import excerpt
from woodshed.integrations.live.appending import append_line
from woodshed.integrations.live.processes import own_resources
from woodshed.integrations.machine import data_folder, this_machine

_NEWER, _OLDER = "commands.jsonl", "commands.1.jsonl"
_MAX_BYTES = 4 * 1024 * 1024


class OwnCommand(Record, frozen=True, kw_only=True):
    at: datetime
    user: str
    command: str
    folder: str
    exit_code: int
    seconds: float
    resources: Resources | None
    caller: Caller


@contextmanager
def logged(arguments: Sequence[str]) -> Iterator[None]:
    at, start, exit_code = now(), time.monotonic(), 1
    try:
        yield
        exit_code = 0
    except SystemExit as stop:
        exit_code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        raise
    finally:
        with suppress(OSError, WoodshedError):  # The log is never worth a failure.
            _write(arguments, at, round(time.monotonic() - start, 3), exit_code)


def read(folder: Path) -> list[OwnCommand]:
    """Oldest first."""
    found, decoder = [], msgspec.json.Decoder(OwnCommand)
    for path in (folder / _OLDER, folder / _NEWER):
        for line in path.read_bytes().splitlines() if path.is_file() else ():
            with suppress(msgspec.DecodeError):  # A full disk leaves half a line.
                found.append(decoder.decode(line))
    return found


def _write(arguments: Sequence[str], at: datetime, seconds: float, exit_code: int) -> None:
    machine = this_machine()
    path = data_folder(machine) / _NEWER
    if not path.parent.is_dir():
        return
    if path.is_file() and path.stat().st_size > _MAX_BYTES:
        path.replace(path.with_name(_OLDER))
    command = OwnCommand(
        at=at,
        user=machine.user,
        command=excerpt(shlex.join(["woodshed", *arguments]), COMMAND_CHARS),
        folder=safe_value(str(machine.cwd)),
        exit_code=exit_code,
        seconds=seconds,
        resources=own_resources(),
        caller=Caller(**safe_value(asdict(caller_of(machine.environment)))),
    )
    append_line(path, msgspec.json.encode(command))

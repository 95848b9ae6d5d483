"""Reads the process's surroundings."""

import getpass
import os
import socket
import sys
from pathlib import Path

import platformdirs

from woodshed.core.errors import WoodshedError
from woodshed.core.gate import without_editor_mark
from woodshed.core.machine import Machine


def this_machine(cwd: Path | None = None) -> Machine:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = "unknown"
    try:
        cwd = (cwd or Path.cwd()).resolve()
    except FileNotFoundError as error:
        raise WoodshedError("The current folder no longer exists.") from error
    typed = sys.stdin is not None and not sys.stdin.closed and sys.stdin.isatty()
    return Machine(
        home=Path.home(),
        cwd=cwd,
        user=os.environ.get("WOODSHED_USER") or user,
        host=socket.gethostname() if os.environ.get("WOODSHED_DATABASE_URL") else "",
        environment=without_editor_mark(os.environ) if typed else dict(os.environ),
    )


def data_folder(machine: Machine) -> Path:
    named = machine.environment.get("WOODSHED_HOME")
    if named:
        return machine.cwd / Path(named).expanduser()
    return platformdirs.user_data_path("woodshed", appauthor=False)

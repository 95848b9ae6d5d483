"""Brings a client's program into the sandbox."""

import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from woodshed.core.agents import Setting
from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.sandboxes import Limits, Mount, Room
from woodshed.core.text import excerpt
from woodshed.integrations.sandboxes.installations import installation
from woodshed.integrations.sandboxes.network import online

_INSIDE = "/opt/client"


@dataclass(frozen=True)
class Program:
    path: str
    """Inside the sandbox."""
    mounts: list[Mount]


def find_program(name: str, package: str, setting: Setting) -> Program:
    """The user's own installation or, where that cannot run in a container, its Linux build."""
    machine = setting.machine
    found = shutil.which(name, path=machine.environment.get("PATH", ""))
    if found is None:
        raise WoodshedError(f"`{name}` is not on your PATH. `npm install -g {package}` adds it.")
    program = machine.cwd / found
    if setting.sandbox.shares_host_programs:
        return Program(str(program), installation(program, [machine.home, machine.cwd]))
    if sys.platform != "linux":
        return linux_build(name, f"{package}@{_version(program)}", setting)
    real = program.resolve()
    shown = next((each for each in reversed(real.parents) if each.name == "node_modules"), real)
    inside = f"{_INSIDE}/{real.relative_to(shown.parent)}"
    return Program(inside, [Mount(shown, f"{_INSIDE}/{shown.name}")])


def linux_build(name: str, package: str, setting: Setting) -> Program:
    """Installed once for each version, by npm inside the container."""
    folder = setting.data / "clients" / re.sub(r"[^\w.]+", "-", package).strip("-")
    if not folder.exists():
        if not setting.confirm(f"Download the Linux build of {package} for the container?"):
            raise RefusedError(f"A container cannot run {name} without its Linux build.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "client")
            draft.mkdir()
            room = online(Room(mounts=[Mount(draft, _INSIDE, writable=True)]), setting.machine)
            command = ["npm", "install", "--prefix", _INSIDE, "--no-audit", "--no-fund", package]
            done = setting.sandbox.run(command, room, Limits(seconds=900))
            if not done.ok:
                raise WoodshedError(f"npm could not install {package}: {excerpt(done.output, 600)}")
            draft.rename(folder)
    return Program(f"{_INSIDE}/node_modules/.bin/{name}", [Mount(folder, _INSIDE)])


def _version(program: Path) -> str:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WoodshedError(f"`{program} --version` failed: {error}") from error
    found = re.search(rb"\d+\.\d+\.\d+", said.stdout)
    return found[0].decode() if found else "latest"

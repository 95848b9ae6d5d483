"""The only way in which a tool's code runs: in the sandbox, with the access that it declared."""

import contextlib
import json
import os
import re
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from pathlib import Path

import msgspec
from msgspec.structs import replace

from woodshed.core.components.tool import Access, Tool
from woodshed.core.errors import RefusedError, UsageError
from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Execution, Limits, Mount, Room, Sandbox, SandboxError
from woodshed.core.text import excerpt
from woodshed.features.tools.records import Fault, Result, check_arguments, fits, shown
from woodshed.features.tools.staging import Staging
from woodshed.integrations import git
from woodshed.integrations.sandboxes.installations import is_system
from woodshed.integrations.tasks.library import Library
from woodshed.practice.scratch import Scratch
from woodshed.practice.toolchain import can_stand_in, project_dependencies, user_tools

_OUTPUT_BYTES = 200_000
_PROCESSES = 64
_THREADS = 1024
# Or package managers would retry the network for minutes before they fail.
_OFFLINE = {"npm_config_offline": "true", "CARGO_NET_OFFLINE": "true", "GOPROXY": "off"}
_STOPPED = {
    Fault.TIME: "was stopped after {seconds} s, its limit",
    Fault.MEMORY: "was stopped at its limit of {memory_mb} MB of memory",
    Fault.DISK: "was stopped at its limit of {disk_mb} MB of disk",
    Fault.PROCESSES: f"was stopped for starting more than {_PROCESSES} processes",
    Fault.OUTPUT: f"was stopped for returning more than {_OUTPUT_BYTES // 1000} kB",
    Fault.WRITE: "was stopped from writing where it may not",
    Fault.NETWORK: "was stopped from opening a connection, since tools have no network",
    Fault.SHELL: "was stopped from giving a shell a script that it had built",
    Fault.ERROR: "failed",
}


@dataclass
class ToolRunner:
    sandbox: Sandbox
    machine: Machine
    root: Path
    private: Sequence[Path] = ()
    """Folders that no tool sees, even where they lie in the project."""
    toolchain: Sequence[str] = ()

    def call(self, tool: Tool, arguments: Mapping[str, object], *, keep: bool = False) -> Result:
        """What a tool writes reaches the project only with `keep`."""
        told = tool.specification
        check_arguments(told, arguments)
        job: dict[str, object] = {"name": told.name, "arguments": dict(arguments)}
        return self._run(tool, job, told.access, told.returns, keep)

    def test(self, tool: Tool) -> Result:
        """Its value says, for each test by name, what went wrong."""
        access = Access.NONE if tool.specification.access is Access.NONE else Access.READ
        return self._run(tool, {"tests": tool.tests}, access, "dict[str, str]", keep=False)

    def _run(
        self, tool: Tool, job: dict[str, object], access: Access, returns: str, keep: bool
    ) -> Result:
        if access is not Access.NONE and self.machine.home.is_relative_to(self.root):
            raise UsageError(f"{tool.name} works on a project, and {self.root} holds your home.")
        with contextlib.closing(Scratch()) as scratch, scratch.new() as folder:
            if access is not Access.WRITE:
                room = self._room(access, self.root, folder)
                return _result(tool, self._execute(tool, job, room), returns)
            staging = Staging(self.root, folder)
            with staging.watched(tool.allowance.disk_mb) as full:
                try:
                    ran = self._execute(tool, job, self._room(access, folder, folder, full))
                except SandboxError:
                    if not full.is_set():
                        raise
            if full.is_set():
                return _worded(tool, Result(fault=Fault.DISK))
            result = _result(tool, ran, returns)
            try:
                changed = staging.changes() if result.ok else ()
            except RefusedError as error:
                return _worded(tool, Result(fault=Fault.WRITE, error=str(error)))
            if keep:
                staging.keep(changed)
            return replace(result, changed=changed)

    def _room(
        self, access: Access, files: Path, empty: Path, cancelled: threading.Event | None = None
    ) -> Room:
        mounts = self._python[1]
        if access is Access.NONE:
            return Room(mounts=mounts)
        target = self.root if can_stand_in(self.root) else Path("/project")
        mounts = [*mounts, Mount(files, str(target), writable=access is Access.WRITE)]
        # Held-out tasks that were ever committed could be read out of git.
        exposed = Library(self.root).history_exposes()
        if access is Access.READ:
            checkouts = (self.root, *self._worktrees())
            hidden = [*(each / ".woodshed" for each in checkouts), *self.private]
            mounts += [
                Mount(empty, str(target / each.relative_to(self.root)))
                for each in dict.fromkeys([*hidden, *[self.root / ".git"] * exposed])
                if self.root in each.parents and each.is_dir()
            ]
        elif (self.root / ".git").is_dir() and not exposed:
            mounts.append(Mount(self.root / ".git", str(target / ".git")))
        tools = user_tools(self.root, self.machine, self.sandbox, self.toolchain)
        own = project_dependencies(self.root, self.machine, self.sandbox)
        # Never forgetful: nothing would limit the size of what is thrown away.
        programs = [Mount(each.source, each.target) for each in (*tools.mounts, *own.mounts)]
        return Room(
            mounts=[*programs, *mounts],
            folder=str(target),
            path=[*own.path, *tools.path],
            environment=tools.environment | _OFFLINE,
            cancelled=cancelled,
        )

    def _worktrees(self) -> list[Path]:
        """Clients keep them inside the project, each with its own copy of the tasks."""
        lines = os.fsdecode(git.output(self.root, "worktree", "list", "--porcelain") or b"")
        return [Path(each) for each in re.findall(r"(?m)^worktree (.*)$", lines)]

    def _execute(self, tool: Tool, job: dict[str, object], room: Room) -> Execution:
        allowed = tool.allowance
        limits = Limits(
            seconds=allowed.seconds,
            memory_mb=allowed.memory_mb,
            file_mb=allowed.disk_mb,
            scratch_mb=allowed.disk_mb,
            processes=_THREADS,
        )
        job = job | {
            "source": tool.source,
            "memory_mb": allowed.memory_mb,
            "processes": _PROCESSES,
            "output_bytes": _OUTPUT_BYTES,
        }
        inside = resources.files(__package__).joinpath("inside.py").read_text(encoding="utf-8")
        command = [self._python[0], "-ISBc", inside]
        return self.sandbox.run(command, room, limits, json.dumps(job).encode())

    @cached_property
    def _python(self) -> tuple[str, list[Mount]]:
        """The one that runs us, without its packages."""
        if not self.sandbox.shares_host_programs:
            return "python3", []
        program, prefix = Path(sys.executable).resolve(), Path(sys.base_prefix).resolve()
        if not program.is_relative_to(prefix):  # A virtual environment's own copy.
            program = prefix / "bin" / f"python3.{sys.version_info.minor}"
        folders = [] if is_system(prefix) else [prefix / "bin", prefix / "lib"]
        return str(program), [Mount(each, str(each)) for each in folders]


def _result(tool: Tool, ran: Execution, returns: str) -> Result:
    try:
        result = msgspec.json.decode(ran.stdout, type=Result)
    except msgspec.DecodeError:
        result = Result(fault=Fault.ERROR, error=ran.stderr or "it ended without an answer")
    if ran.timed_out:
        result = Result(fault=Fault.TIME)
    elif result.ok and not fits(result.value, returns):
        problem = f"it returned {shown(result.value)}, which is no {returns}"
        result = Result(fault=Fault.ERROR, error=problem)
    return _worded(tool, replace(result, seconds=ran.seconds, changed=()))


def _worded(tool: Tool, result: Result) -> Result:
    if result.fault is None:
        return replace(result, error=None)
    what = _STOPPED[result.fault].format(**msgspec.structs.asdict(tool.allowance))
    detail = f": {excerpt(result.error, 4000)}" if result.error else "."
    return replace(result, value=None, error=f"{tool.name} {what}{detail}")

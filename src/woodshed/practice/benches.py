"""A bench is a task's workspace, a home and a `/tmp`, all fresh, with the room that shows them."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from woodshed.core.agents import HOME
from woodshed.core.errors import WoodshedError
from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Execution, Limits, Mount, Room, Sandbox
from woodshed.core.settings import PracticeSettings
from woodshed.core.tasks import Task
from woodshed.core.text import excerpt
from woodshed.integrations.sandboxes.network import online
from woodshed.integrations.tasks.seeds import lay_out
from woodshed.practice import toolchain
from woodshed.practice.scratch import Scratch
from woodshed.practice.setup import Setup
from woodshed.practice.snapshots import Copies, Snapshot, overlaid
from woodshed.practice.toolchain import Toolchain

_SETUP_LIMITS = Limits(seconds=1800, memory_mb=8192)
_OFFLINE = {"UV_NO_SYNC": "1", "UV_OFFLINE": "1", "CARGO_NET_OFFLINE": "true"}
_ENVIRONMENT = {"HOME": HOME, "TERM": "dumb", "PAGER": "cat"} | {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Agent"), ("EMAIL", "agent@example.com"))
}


@dataclass(frozen=True)
class Bench:
    workspace: Path
    home: Path
    scratch: Path
    """Not shown to the sandbox."""
    room: Room


@dataclass(kw_only=True)
class Benches:
    sandbox: Sandbox
    machine: Machine
    root: Path
    settings: PracticeSettings
    data: Path
    confirm: Callable[[str], bool]

    def __post_init__(self) -> None:
        self.cancelled = threading.Event()
        self._tools = toolchain.user_tools(
            self.root, self.machine, self.sandbox, self.settings.toolchain
        )
        self._scratch = Scratch()
        self._workspaces = Copies(self._scratch.folder / "workspaces")
        self._homes = Copies(self._scratch.folder / "homes")
        command = self.settings.setup
        cache = self.data / "setups"
        self._setup = Setup(command, cache, self._workspaces, self.confirm) if command else None
        self._starts: dict[tuple[str, str], tuple[Snapshot, Snapshot]] = {}
        self._set_up_homes: dict[Path, Snapshot] = {}
        self._lock = threading.Lock()

    def prepare(self, task: Task) -> tuple[Snapshot, Snapshot]:
        """The workspace and the home that a task starts with. Made once."""
        key = task.seed.digest, task.workdir
        if key not in self._starts:
            with self._lock:
                if key not in self._starts:
                    self._starts[key] = self._build(task)
        return self._starts[key]

    @contextlib.contextmanager
    def fresh(self, task: Task) -> Iterator[Bench]:
        files, home_files = self.prepare(task)
        with (
            self._workspaces.copy(files) as workspace,
            self._homes.copy(home_files) as home,
            self._scratch.new() as scratch,
        ):
            yield Bench(workspace, home, scratch, self._room(task, workspace, home, scratch))

    def close(self) -> None:
        self._scratch.close()

    def _build(self, task: Task) -> tuple[Snapshot, Snapshot]:
        with self._scratch.new() as folder:
            lay_out(task.seed, folder)
            files, home = self._workspaces.take(folder), {}
        if self._setup and task.seed.commit:
            place = self.sandbox.name, self.machine.environment.get("WOODSHED_IMAGE"), task.workdir
            added, left = self._setup.result(
                files, place, lambda *arguments: self._install(task, *arguments)
            )
            if left not in self._set_up_homes:
                self._set_up_homes[left] = self._homes.take(left)
            files, home = overlaid(added, files), self._set_up_homes[left]
        if task.seed.prepare:
            files = self._finish(task, task.seed.prepare, files, home)
        return files, home

    def _install(self, task: Task, command: str, workspace: Path, home: Path) -> Execution:
        with self._scratch.new() as scratch:
            room = self._room(task, workspace, home, scratch)
            kept = {key: room.environment[key] for key in room.environment.keys() - _OFFLINE}
            room = online(replace(room, environment=kept), self.machine)
            return self.sandbox.run(["bash", "-c", command], room, _SETUP_LIMITS)

    def _finish(self, task: Task, script: str, files: Snapshot, home_files: Snapshot) -> Snapshot:
        with self._scratch.new() as scratch, self._homes.copy(home_files) as home:
            workspace = scratch / "workspace"
            self._workspaces.write(files, workspace)
            room = self._room(task, workspace, home, scratch)
            done = self.sandbox.run(["bash", "-c", script], room, _SETUP_LIMITS)
            if not done.ok:
                output = excerpt(done.output, 1000)
                raise WoodshedError(f"The workspace of {task.id} could not be built:\n{output}")
            return self._workspaces.take(workspace)

    def _room(self, task: Task, workspace: Path, home: Path, scratch: Path) -> Room:
        (scratch / "tmp").mkdir()
        own = self._dependencies if task.seed.commit and not self._setup else Toolchain()
        mounts = [
            Mount(scratch / "tmp", "/tmp", writable=True),
            Mount(home, HOME, writable=True),
            Mount(workspace, task.workdir, writable=True),
            *self._tools.mounts,
            *own.mounts,
        ]
        if task.seed.commit and self.sandbox.shares_host_programs:
            if toolchain.can_stand_in(self.root):
                mounts.append(Mount(workspace, str(self.root), writable=True))
            mounts += [
                replace(each, target=f"{task.workdir}/{each.source.relative_to(self.root)}")
                for each in own.mounts
                if each.source.is_relative_to(self.root)
            ]
        installed = [f"{task.workdir}/{name}" for name in (".venv/bin", "node_modules/.bin")]
        return Room(
            mounts=list({each.target: each for each in mounts}.values()),
            folder=task.workdir,
            environment=_ENVIRONMENT | self._tools.environment | _OFFLINE | task.environment,
            path=[*own.path, *installed, *self._tools.path],
            image=None if task.seed.commit else task.image,
            cancelled=self.cancelled,
        )

    @cached_property
    def _dependencies(self) -> Toolchain:
        return toolchain.project_dependencies(self.root, self.machine, self.sandbox)

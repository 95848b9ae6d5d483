"""Gives each practice run a fresh workspace, home and `/tmp`, and the sandbox's view of them."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from woodshed.core.agents import HOME
from woodshed.core.callbacks import Confirm
from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Execution, Limits, Mount, Room, Sandbox
from woodshed.core.settings import PracticeSettings
from woodshed.core.tasks import Task
from woodshed.core.text import excerpt
from woodshed.integrations.sandboxes.network import online
from woodshed.integrations.tasks.seeds import lay_out
from woodshed.practice import toolchain
from woodshed.practice.dependencies import Step, steps_for
from woodshed.practice.scratch import Scratch
from woodshed.practice.setup import Setup
from woodshed.practice.snapshots import Copies, Snapshot, overlaid
from woodshed.practice.toolchain import Toolchain

_SETUP_LIMITS = Limits(seconds=1800, memory_mb=8192)
_OFFLINE = {"UV_NO_SYNC": "1", "UV_OFFLINE": "1", "CARGO_NET_OFFLINE": "true", "GOPROXY": "off"}
_ENVIRONMENT = {"HOME": HOME, "TERM": "dumb", "PAGER": "cat"} | {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Agent"), ("EMAIL", "agent@example.com"))
}


@dataclass(frozen=True)
class RunFolders:
    workspace: Path
    home: Path
    scratch: Path
    """Not shown to the sandbox."""
    room: Room


@dataclass(frozen=True)
class _Start:
    """What a task's workspace and home begin with."""

    files: Snapshot
    home: Snapshot
    fetched: bool = False
    """A set-up step brought its dependencies, so the user's are not shown."""


@dataclass(kw_only=True)
class FolderPool:
    sandbox: Sandbox
    machine: Machine
    root: Path
    settings: PracticeSettings
    data: Path
    confirm: Confirm

    def __post_init__(self) -> None:
        self.cancelled = threading.Event()
        self._tools = toolchain.user_tools(
            self.root, self.machine, self.sandbox, self.settings.toolchain
        )
        self._scratch = Scratch()
        self._workspaces = Copies(self._scratch.folder / "workspaces")
        self._homes = Copies(self._scratch.folder / "homes")
        self._setup = Setup(self.data / "setups", self._workspaces, self.confirm)
        self._starts: dict[tuple[str | None, ...], _Start] = {}
        self._set_up_homes: dict[Path, Snapshot] = {}
        self._lock = threading.Lock()

    def prepare(self, task: Task) -> None:
        """Does now what may need an answer from the user."""
        if self._steps(task):
            self._start(task)

    @contextlib.contextmanager
    def fresh(self, task: Task) -> Iterator[RunFolders]:
        start = self._start(task)
        with (
            self._workspaces.copy(start.files) as workspace,
            self._homes.copy(start.home) as home,
            self._scratch.new() as scratch,
        ):
            room = self._room(task, workspace, home, scratch, start.fetched)
            yield RunFolders(workspace, home, scratch, room)

    def close(self) -> None:
        self._workspaces.close()
        self._homes.close()
        self._scratch.close()

    def _start(self, task: Task) -> _Start:
        key = task.seed.digest, task.workdir, task.seed.dependencies
        if key not in self._starts:
            with self._lock:
                if key not in self._starts:
                    self._starts[key] = self._build(task)
        return self._starts[key]

    def _steps(self, task: Task) -> list[Step]:
        if not task.seed.commit:
            return []
        if self.settings.setup:
            return [Step(self.settings.setup, online=True)]
        return steps_for(task.seed.dependencies, self.root, self.sandbox.shares_host_programs)

    def _build(self, task: Task) -> _Start:
        with self._scratch.new() as folder:
            lay_out(task.seed, folder)
            start = self._set_up(task, self._workspaces.take(folder))
        return self._finish(task, task.seed.prepare, start) if task.seed.prepare else start

    def _set_up(self, task: Task, files: Snapshot) -> _Start:
        place = self.sandbox.name, self.machine.environment.get("WOODSHED_IMAGE"), task.workdir
        for step in self._steps(task):
            try:
                added, left = self._setup.result(step, files, place, partial(self._install, task))
            except WoodshedError as error:
                # The user may turn down a step of our own choosing: the system's programs may do.
                declined = isinstance(error, RefusedError) and not self.settings.setup
                if step.online and not declined:
                    raise
                continue
            if left not in self._set_up_homes:
                self._set_up_homes[left] = self._homes.take(left)
            return _Start(overlaid(added, files), self._set_up_homes[left], step.online)
        return _Start(files, {})

    def _install(self, task: Task, step: Step, workspace: Path, home: Path) -> Execution:
        with self._scratch.new() as scratch:
            room = self._room(task, workspace, home, scratch, step.online)
            if step.online:
                kept = {key: room.environment[key] for key in room.environment.keys() - _OFFLINE}
                room = online(replace(room, environment=kept), self.machine)
            return self.sandbox.run(["bash", "-c", step.command], room, _SETUP_LIMITS)

    def _finish(self, task: Task, script: str, start: _Start) -> _Start:
        with self._scratch.new() as scratch, self._homes.copy(start.home) as home:
            workspace = scratch / "workspace"
            self._workspaces.write(start.files, workspace)
            room = self._room(task, workspace, home, scratch, start.fetched)
            done = self.sandbox.run(["bash", "-c", script], room, _SETUP_LIMITS)
            if not done.ok:
                output = excerpt(done.output, 1000)
                raise WoodshedError(f"The workspace of {task.id} could not be built:\n{output}")
            return replace(start, files=self._workspaces.take(workspace))

    def _room(self, task: Task, workspace: Path, home: Path, scratch: Path, fetched: bool) -> Room:
        (scratch / "tmp").mkdir()
        own = self._dependencies if task.seed.commit and not fetched else Toolchain()
        tools = self._tools.without_packages() if fetched else self._tools
        mounts = [
            Mount(scratch / "tmp", "/tmp", writable=True),
            Mount(home, HOME, writable=True),
            Mount(workspace, task.workdir, writable=True),
            *tools.mounts,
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
            environment=_ENVIRONMENT | tools.environment | _OFFLINE | task.environment,
            path=[*own.path, *installed, *tools.path],
            image=None if task.seed.commit else task.image,
            cancelled=self.cancelled,
        )

    @cached_property
    def _dependencies(self) -> Toolchain:
        return toolchain.project_dependencies(self.root, self.machine, self.sandbox)

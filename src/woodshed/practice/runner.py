"""Runs one version of a profile on one task: install, work, check, keep."""

import json
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cached_property
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from woodshed.core.agents import Agent, Assignment, Execute, Setting, UsageLimitError, Work
from woodshed.core.attempts import Attempt, Ending
from woodshed.core.callbacks import Confirm
from woodshed.core.components import Component
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.excerpts import safe_event
from woodshed.core.machine import Machine
from woodshed.core.meters import Meter
from woodshed.core.plans.choice import Score
from woodshed.core.profiles import Profile
from woodshed.core.renderers import Renderer
from woodshed.core.runs import Run, run_id
from woodshed.core.sandboxes import Endpoint, Execution, Limits, Mount, Sandbox
from woodshed.core.settings import PracticeSettings
from woodshed.core.tasks import Task
from woodshed.core.text import excerpt
from woodshed.core.toolsets import Toolset
from woodshed.integrations import plugins
from woodshed.integrations.tasks.trees import write_tree
from woodshed.practice.checking import check
from woodshed.practice.installing import install
from woodshed.practice.run_folders import FolderPool, RunFolders
from woodshed.practice.saving import keep_run, usage_of
from woodshed.store import plans, profiles
from woodshed.store.database import Store

Inspect = Callable[[Path], None]
"""Is shown the workspace as the agent left it, before the check. Its content is untrusted."""


@dataclass(kw_only=True)
class Runner:
    """Threads may share one. Leaving it stops whatever still runs."""

    sandbox: Sandbox
    machine: Machine
    renderers: Sequence[Renderer]
    data: Path
    store: Store | None = None
    project: str = ""
    confirm: Confirm = lambda question: False
    root: Path | None = None
    """The checkout whose dependencies tasks may use. By default, the current folder."""
    settings: PracticeSettings = PracticeSettings()  # noqa: RUF009 (it is frozen)
    toolset: Callable[[Profile, Task, Path], Toolset] | None = None
    meter: Meter | None = None

    def __post_init__(self) -> None:
        self._pool = FolderPool(
            sandbox=self.sandbox,
            machine=self.machine,
            root=self.root or self.machine.cwd,
            settings=self.settings,
            data=self.data,
            confirm=self.confirm,
        )
        self._agents: dict[tuple[str | None, ...], Agent] = {}
        self._taught: dict[str, list[Component]] = {}
        self._making = threading.Lock()
        self._state = threading.Condition()
        self._running = 0

    def prepare(self, profile: Profile, tasks: Iterable[Task] = ()) -> str | None:
        """Asks every question and checks the login now, so that `run` has no need to.

        Returns what the agent's runs are charged to, if it says.
        """
        agent = self._agent(profile)
        for task in tasks:
            self._pool.prepare(task)
        return getattr(agent, "account", None)

    def run(
        self,
        profile: Profile,
        task: Task,
        *,
        max_steps: int | None = None,
        seed: int | None = None,
        keep: bool = True,
        inspect: Inspect | None = None,
    ) -> Attempt:
        """Raises only if the agent cannot be had or paid. Any other fault is the run's ending."""
        agent, native_id = self._agent(profile), uuid.uuid4().hex
        attempt = Attempt(run=run_id(agent.name, native_id), task=task.id, ending=Ending.BROKEN)
        steps = min(filter(None, (max_steps, task.limits.steps)), default=None)
        work = Work()
        if self.meter and agent.name not in ("idle", "oracle"):
            self.meter.admit(runs=1)
        with self._state:
            self._running += 1
        try:
            with self._pool.fresh(task) as folders:
                former = self._former(profile.name)
                folders = install(profile, former, folders, self.renderers, self.sandbox)
                assignment = self._assign(attempt.run, profile, task, folders)
                began = time.monotonic()
                work = agent.work(changed(assignment, max_steps=steps, seed=seed))
                attempt = _with_work(attempt, work, time.monotonic() - began)
                if inspect:
                    inspect(folders.workspace)
                limits = _limits(task, task.limits.check_seconds)
                score, output = check(task, folders, self.sandbox, limits)
            ending = Ending.PASSED if score >= 1 else Ending.FAILED
            attempt = replace(attempt, ending=ending, score=score, detail=output)
        except (WoodshedError, OSError) as error:
            attempt = replace(attempt, detail=excerpt(str(error), 2000))
            if isinstance(error, UsageLimitError):
                attempt = replace(attempt, ending=Ending.LIMITED, retry_after=error.retry_after)
        finally:
            with self._state:
                self._running -= 1
                self._state.notify_all()
        if keep and self.store and attempt.events and not self._pool.cancelled.is_set():
            about = {"task": task.id, "profile": profile.name, "version": str(profile.version)}
            about |= {"tags": json.dumps(task.tags)} if task.tags else {}
            run = Run(
                id=attempt.run,
                source=agent.name,
                native_id=native_id,
                folder=task.workdir,
                practice=True,
                context={**work.context, **about, "digest": profile.digest},
                project=self.project,
                user=self.machine.user,
            )
            keep_run(self.store, run, attempt)
        if self.meter:
            self.meter.charge(attempt.usage.fresh_tokens)
        return attempt

    def cancel(self) -> None:
        """Ends every run, now and from now on, as broken. For Ctrl-C, from any thread."""
        self._pool.cancelled.set()

    def close(self) -> None:
        self.cancel()
        with self._state:
            self._state.wait_for(lambda: not self._running, timeout=30)
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _agent(self, profile: Profile) -> Agent:
        if profile.agent is None:
            raise UsageError(f"The profile {profile.name} names no agent to play it.")
        key = profile.agent, profile.model, profile.command
        with self._making:
            if key not in self._agents:
                setting = Setting(
                    profile=profile,
                    machine=self.machine,
                    sandbox=self.sandbox,
                    data=self.data,
                    confirm=self.confirm,
                )
                self._agents[key] = plugins.factory("agents", profile.agent)(setting)
            return self._agents[key]

    def _former(self, name: str) -> list[Component]:
        if name not in self._taught and self.store:
            with self.store.read() as db:
                versions = profiles.history(db, name)
            held = {each.id: each for version in versions for each in version.components}
            self._taught[name] = list(held.values())
        return self._taught.get(name, [])

    @cached_property
    def _plan_scores(self) -> Mapping[str, Score]:
        """Read once, so that a trial stays frozen."""
        if self.store is None:
            return {}
        with self.store.read() as db:
            return plans.scores(db)

    def _assign(self, run: str, profile: Profile, task: Task, folders: RunFolders) -> Assignment:
        solution = folders.scratch / "solution" if profile.agent == "oracle" else None
        if solution:
            write_tree(task.solution, solution)
        has_choice = sum(each.kind == "plan" for each in profile.components) > 1
        deadline = time.monotonic() + task.limits.agent_seconds
        return Assignment(
            run=run,
            instruction=task.instruction,
            profile=profile,
            execute=self._executor(task, folders, deadline),
            folder=task.workdir,
            workspace=folders.workspace,
            home=folders.home,
            deadline=deadline,
            solution=solution,
            toolset=self.toolset(profile, task, folders.workspace) if self.toolset else None,
            plan_scores=self._plan_scores if has_choice else {},
        )

    def _executor(self, task: Task, folders: RunFolders, deadline: float) -> Execute:
        def execute(
            command: Sequence[str],
            *,
            seconds: float | None = None,
            stdin: bytes = b"",
            environment: Mapping[str, str] | None = None,
            mounts: Sequence[Mount] = (),
            endpoint: Endpoint | None = None,
        ) -> Execution:
            left = deadline - time.monotonic()
            if left <= 0:
                return Execution(exit_code=None, timed_out=True)
            shown = {each.target: each for each in (*mounts, *folders.room.mounts)}
            room = changed(
                folders.room,
                mounts=list(shown.values()),
                environment={**folders.room.environment, **(environment or {})},
                endpoint=endpoint,
            )
            return self.sandbox.run(command, room, _limits(task, min(seconds or left, left)), stdin)

        return execute


def _limits(task: Task, seconds: float) -> Limits:
    return Limits(seconds=seconds, memory_mb=task.limits.memory_mb or Limits().memory_mb)


def _with_work(attempt: Attempt, work: Work, seconds: float) -> Attempt:
    events = tuple(safe_event(replace(each, run=attempt.run)) for each in work.events)
    return replace(attempt, events=events, usage=usage_of(events), seconds=seconds)

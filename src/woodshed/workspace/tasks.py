"""Tasks, as the API offers them."""

import builtins
from collections.abc import Callable, Sequence

from woodshed.context import Context
from woodshed.context.practice import default_agent, open_runner, played_by
from woodshed.core.attempts import Attempt, Ending
from woodshed.core.callbacks import Confirm, Tell, say_no, tell_nobody
from woodshed.core.errors import RefusedError, UsageError, WoodshedError
from woodshed.core.records import Record
from woodshed.core.tasks import (
    SOLVE_SCRIPT,
    TEST_SCRIPT,
    Seed,
    Split,
    Task,
    scored,
    script,
    split_of,
)
from woodshed.core.text import count
from woodshed.features.capsules.api import Capsules
from woodshed.features.profiles.api import Profiles
from woodshed.integrations.tasks.library import Library
from woodshed.practice.controls import IDLE, ORACLE, REPEATS
from woodshed.practice.harvest.collect import Harvester, PassedOver
from woodshed.practice.harvest.commits import head_of
from woodshed.practice.harvest.drills import DRILLS
from woodshed.practice.validation import TaskCheck, check_tasks
from woodshed.workspace.findings import Findings


class TaskSummary(Record, frozen=True, kw_only=True):
    id: str
    split: Split
    tags: tuple[str, ...]
    finding: str | None
    digest: str
    instruction: str


def summary_of(task: Task) -> TaskSummary:
    return TaskSummary(**{name: getattr(task, name) for name in TaskSummary.__struct_fields__})


class Harvest(Record, frozen=True, kw_only=True):
    tasks: tuple[TaskSummary, ...]
    passed_over: tuple[PassedOver, ...]


class HarvestPlan(Record, frozen=True, kw_only=True):
    """The most that a harvest will write, and where."""

    findings: int
    drills: int
    from_history: int
    folder: str
    held_out_folder: str


class Tasks:
    """This project's tasks. `confirm` answers questions; `tell` hears progress."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def library(self) -> Library:
        return self._context.library

    def list(self, split: Split | None = None) -> builtins.list[Task]:
        """Those that have passed their check, and have not changed since."""
        return self.library.checked(split)

    def new(
        self,
        name: str,
        *,
        instruction: str | None = None,
        check: str | None = None,
        solution: str | None = None,
        tags: Sequence[str] = (),
        split: Split | None = None,
        finding: str | None = None,
    ) -> Task:
        """An unchecked task that starts at the current commit. What is missing is left to edit."""
        if instruction is not None and not instruction.strip():
            raise UsageError("The instruction is empty. Say what the agent must do.")
        root = self._context.root
        task = Task(
            id=name,
            instruction=instruction or "Say here what the agent must do.",
            seed=Seed(commit=head_of(root), repository=str(root)),
            tests=(script(TEST_SCRIPT, scored(check or "false  # Succeed if the job is done.")),),
            solution=(script(SOLVE_SCRIPT, solution or "# Do the job here."),),
            split=split or split_of(name),
            tags=tuple(tags),
            finding=Findings(self._context).get(finding).id if finding else None,
        )
        return self.library.add(task)

    def harvest(
        self,
        *,
        finding: str | None = None,
        limit: int = 20,
        commits: int = 500,
        test: str | None = None,
        confirm: Confirm = say_no,
        tell: Tell = tell_nobody,
        announce: Callable[[HarvestPlan], None] | None = None,
    ) -> Harvest:
        """Drills for each open finding, then up to `limit` tasks from the last `commits`.

        With `finding`, only the drills for that one. `announce` sees what may be written before
        any of it is, and can raise to stop there.
        """
        head = head_of(self._context.root)
        if head is None:
            raise WoodshedError(
                f"Tasks start from a commit, and {self._context.root} has none. "
                "Run this in your project's git repository."
            )
        findings = Findings(self._context)
        own = findings.list() if self._context.known_projects() else []
        own, library = [findings.get(finding)] if finding else own, self.library
        with open_runner(self._context, confirm) as runner:
            fixable = sum(each.fix is not None for each in own)
            if announce:
                announce(
                    HarvestPlan(
                        findings=fixable,
                        drills=fixable * DRILLS,
                        from_history=0 if finding else limit,
                        folder=str(library.folder),
                        held_out_folder=str(library.private),
                    )
                )
            harvester = Harvester(runner, library, tell)
            harvester.from_findings(own, head)
            if not finding:
                harvester.from_history(wanted=limit, commits=commits, test=test)
        return Harvest(
            tasks=tuple(map(summary_of, harvester.kept)), passed_over=tuple(harvester.passed_over)
        )

    def hide(self) -> builtins.list[str]:
        """Moves held-out tasks out of the project, where agents can read them. Returns the ids."""
        return self.library.hide()

    def check(
        self,
        names: Sequence[str] = (),
        *,
        repeats: int = REPEATS,
        confirm: Confirm = say_no,
        tell: Tell = tell_nobody,
    ) -> builtins.list[TaskCheck]:
        """Checks these tasks, or all. One that fails is left on disk, and out of every trial."""
        library = self.library
        ids = dict.fromkeys(map(library.resolve, names)) or library.ids()
        entries = [library.entry(each) for each in ids]
        if not entries:
            return []
        with open_runner(self._context, confirm) as runner:
            return check_tasks(runner, library, entries, repeats, tell)

    def run(
        self,
        names: Sequence[str] = (),
        *,
        split: Split = Split.PRACTICE,
        profile: str | None = None,
        agent: str | None = None,
        model: str | None = None,
        max_steps: int | None = None,
        confirm: Confirm = say_no,
        tell: Tell = tell_nobody,
    ) -> builtins.list[Attempt]:
        """One practice run of each task named, or else of each checked task in `split`."""
        tasks = [self.library.get(name) for name in names] or self.list(split)
        if not tasks:
            raise WoodshedError(
                f"There are no checked {split} tasks. Name a task, or run `woodshed tasks harvest`."
            )
        taught = Profiles(self._context).get(profile)
        agent = agent or (None if taught.agent else default_agent(self._context))
        taught = played_by(taught, agent, model, self._context.machine)
        attempts = []
        with open_runner(self._context, confirm) as runner:
            login = runner.prepare(taught, tasks)
            cost = f"It uses {login}." if login else "That may cost tokens."
            question = f"Run {taught.agent} on {count(len(tasks), 'task')}? {cost}"
            if taught.agent not in (IDLE.agent, ORACLE.agent) and not confirm(question):
                raise RefusedError("Nothing was run. Pass --yes to agree without being asked.")
            for task in tasks:
                attempts.append(runner.run(taught, task, max_steps=max_steps))
                tell(f"{task.id}: {attempts[-1].ending}")
                if attempts[-1].ending is Ending.LIMITED:
                    break
        Capsules(self._context).refresh(taught.name)
        return attempts

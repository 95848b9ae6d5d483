"""Tasks, and what came of harvesting, checking and running them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import typer

from woodshed.cli.views import terminal
from woodshed.core.attempts import Attempt
from woodshed.core.tasks import Split
from woodshed.core.text import count, one_line
from woodshed.integrations.tasks.library import Entry
from woodshed.practice.harvest.answers import OPENING
from woodshed.practice.harvest.collect import PassedOver
from woodshed.practice.validation import TaskCheck
from woodshed.workspace.tasks import Harvest, HarvestPlan, TaskSummary


def tell(news: str) -> None:
    typer.echo(one_line(news), err=True)


def show_tasks(tasks: Sequence[TaskSummary]) -> None:
    if not tasks:
        terminal.show("There are no checked tasks.", terminal.next_step("woodshed tasks harvest"))
        return
    rows = (
        (
            task.id,
            task.split,
            one_line(", ".join(task.tags), 24),
            one_line(task.instruction.removeprefix(OPENING).strip().partition("\n")[0], 72),
        )
        for task in tasks
    )
    terminal.show(terminal.table(("Task", "Split", "Tags", "Instruction"), rows))
    terminal.show("", f"{count(len(tasks), 'task')}: {_splits(tasks)}.")


def _splits(tasks: Sequence[TaskSummary]) -> str:
    counted = Counter(task.split for task in tasks)
    return ", ".join(f"{counted[split]} {split}" for split in Split)


def warn_of_unchecked(entries: Sequence[Entry]) -> None:
    for entry in entries:
        if entry.problem:
            tell(f"woodshed: {entry.problem}")
    if waiting := [entry.id for entry in entries if entry.task and not entry.checked]:
        tell(f"Not checked: {one_line(', '.join(waiting), 200)}. Run `woodshed tasks check`.")


def warn_of_exposed(ids: Sequence[str]) -> None:
    if ids:
        what = count(len(ids), "held-out task")
        tell(f"Agents in this project can read {what}. Run `woodshed tasks hide`.")


def show_hidden(ids: Sequence[str], folder: Path) -> None:
    moved = f"Moved {count(len(ids), 'task')} to {terminal.short_path(str(folder))}."
    committed = "One that was committed can still be read in git's history."
    terminal.show(f"{moved} {committed}" if ids else "No held-out task lies in the project.")


def show_harvest_plan(plan: HarvestPlan) -> None:
    drills = f"{count(plan.drills, 'drill')} for {count(plan.findings, 'finding')}"
    parts = [drills] * bool(plan.drills)
    parts += [f"{count(plan.from_history, 'task')} from history"] * bool(plan.from_history)
    tell(f"Will write at most {' and '.join(parts) or '0 tasks'}, in five small files each:")
    for which, folder in (("held out", plan.held_out_folder), ("the rest", plan.folder)):
        typer.echo(f"  {which}: {terminal.short_path(folder)}", err=True)


def show_new(folder: Path, complete: bool) -> None:
    edit = "" if complete else " Fill in instruction.md, tests/test.sh and solution/solve.sh."
    terminal.show(
        f"Wrote {terminal.short_path(str(folder))}.{edit}",
        terminal.next_step(f"woodshed tasks check {folder.name}"),
    )


def show_harvest(harvest: Harvest) -> None:
    commits: dict[str, list[PassedOver]] = defaultdict(list)
    for each in harvest.passed_over:
        if each.kind == "commit":
            commits[each.reason].append(each)
        else:
            detail = f" ({each.detail})" if each.detail else ""
            terminal.show(terminal.prose(f"Finding {each.id[:8]}: {each.reason}{detail}."))
    if commits:
        rows = (
            (
                len(group),
                reason,
                f"{group[0].id[:7]} {one_line(group[0].detail or group[0].title, 90)}",
            )
            for reason, group in sorted(commits.items(), key=lambda item: -len(item[1]))
        )
        terminal.show(terminal.table(("Commits", "Passed over because", "Such as"), rows), "")
    if not harvest.tasks:
        terminal.show("No new tasks.")
        return
    terminal.show(
        f"Kept {count(len(harvest.tasks), 'task')}: {_splits(harvest.tasks)}.",
        terminal.next_step("woodshed prove PROPOSAL"),
    )


def show_checks(results: Sequence[TaskCheck]) -> None:
    for each in results:
        if not each.checked:
            terminal.show(terminal.prose(f"{each.id}: {each.reason}. {each.detail or ''}"))
    passed = sum(each.checked for each in results)
    terminal.show(f"{passed} of {count(len(results), 'task')} passed the check.")


def show_attempts(attempts: Sequence[Attempt]) -> None:
    rows = (
        (
            each.task,
            each.ending,
            f"{each.seconds:.1f} s",
            each.run[:8],
            "" if each.passed else one_line(each.detail.strip().rpartition("\n")[2], 200),
        )
        for each in attempts
    )
    counted = [each.passed for each in attempts if each.counts]
    terminal.show(
        terminal.table(("Task", "Ending", "Time", "Run", "Why"), rows),
        "",
        f"Passed {sum(counted)} of {count(len(counted), 'task')}.",
    )

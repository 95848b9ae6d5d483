"""Harvests a repository's history, then audits each task apart from the harvest's own search.

    python benchmarks/harvest.py CLONE [--limit N]

The tasks are written into CLONE, so use a scratch clone. Dependencies that it lacks are fetched.
"""

import argparse
import re
import shlex
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from woodshed import Workspace
from woodshed.context.practice import open_runner
from woodshed.core.tasks import Task
from woodshed.integrations.tasks.seeds import lay_out
from woodshed.practice.controls import IDLE, probe


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout.decode(errors="replace")


def leaks(clone: Path, task: Task, start: Path) -> list[str]:
    """What the starting repository and the instruction hold of the commit or of later ones."""
    commit = git(clone, "rev-parse", task.id[:7]).strip()
    lay_out(task.seed, start)
    listed = git(start, "cat-file", "--batch-all-objects", "--batch-check").splitlines()
    blobs = {line.split()[0] for line in listed if " blob " in line}
    past = set(re.findall(r"blob (\w+)", git(clone, "ls-tree", "-r", f"{commit}^")))
    added = re.findall(r"(?m)^\+\s*(.*[=(].{20,})$", git(clone, "show", "--format=", commit))
    found = {
        "content that is not the parent's": blobs - past,
        "more commits than one": sum(" commit " in line for line in listed) != 1,
        "a remote": git(start, "remote"),
        "the commit's id": commit[:7] in task.instruction,
        "added code in the instruction": any(line in task.instruction for line in added),
    }
    return [name for name, present in found.items() if present]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--limit", type=int, default=12)
    arguments = parser.parse_args()
    clone = arguments.clone.resolve()
    with tempfile.TemporaryDirectory() as scratch, Workspace(clone, data=scratch) as workspace:
        started = time.monotonic()
        harvest = workspace.tasks.harvest(limit=arguments.limit, confirm=bool, tell=print)
        seconds = time.monotonic() - started
        tasks = [workspace.tasks.library.get(each.id) for each in harvest.tasks]
        looked = len(tasks) + len(harvest.passed_over)
        print(f"{len(tasks)} tasks from {looked} commits in {seconds:.0f} s")
        folders = (workspace.tasks.library.folder_of(task.id) for task in tasks)
        sizes = [[f.stat().st_size for f in each.rglob("*") if f.is_file()] for each in folders]
        most, largest = (max(map(measure, sizes), default=0) for measure in (len, sum))
        print(f"A task has at most {most} files and {largest:,} bytes")
        for reason, number in Counter(each.reason for each in harvest.passed_over).most_common():
            detail = next(each.detail for each in harvest.passed_over if each.reason == reason)
            print(f"{number:5} {reason}  {detail}")
        leaking = 0
        with open_runner(workspace.context, lambda _: False) as runner:
            runner.prepare(IDLE, tasks)
            for task in tasks:
                found = leaks(clone, task, Path(scratch, "audit", task.id))
                place = shlex.quote(str(clone))
                hidden = (
                    f"! git -C {place} cat-file -e {task.id[:7]} && ! ls {place}/.woodshed/tasks"
                )
                if not probe(runner, task, hidden).passed:
                    found.append("the clone can be seen from the sandbox")
                if found:
                    leaking += 1
                    print(f"{task.id}: {', '.join(found)}")
        print(f"{leaking} of {len(tasks)} tasks leak")


if __name__ == "__main__":
    main()

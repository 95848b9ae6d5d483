"""Turns a commit into a task: start before it, and pass the tests that came with it."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from woodshed.core.tasks import (
    SOLUTION_FOLDER,
    SOLVE_SCRIPT,
    TEST_SCRIPT,
    TESTS_FOLDER,
    WORKDIR,
    File,
    Seed,
    Task,
    TaskLimits,
    scored,
    script,
    split_of,
)
from woodshed.integrations.tasks.repository import files_at, listing
from woodshed.practice.controls import Flaw, flaw_of
from woodshed.practice.harvest import answers, suites
from woodshed.practice.harvest.commits import Commit
from woodshed.practice.runner import Runner

_MAX_FILES = 30
_MAX_LINES = 300
_CHECK_SECONDS = 180.0


@dataclass(frozen=True)
class Draft:
    task: Task
    path: str
    """The file that holds most of the answer."""
    answer: Sequence[str]
    has_submodules: bool


def task_id(commit: Commit) -> str:
    words = re.findall(r"[a-z][a-z0-9]*", commit.subject.lower())[:5]
    return "-".join([commit.id[:7], *words])[:48].rstrip("-")


def draft_of(repository: Path, commit: Commit, test_command: str | None) -> Draft | Flaw:
    """All that can be decided without running anything."""
    if commit.parent is None:
        return Flaw(reason="it has no parent")
    for unfit, reason in (
        (commit.moves_submodule, "it changes a submodule"),
        (not commit.tests, "it changes no tests"),
        (not commit.code, "it changes no code besides tests"),
        (len(commit.paths) > _MAX_FILES, "it is too large for one task"),
    ):
        if unfit:
            return Flaw(reason=reason)
    before, after = (
        {file.path: file for file in files_at(repository, version, commit.paths)}
        for version in (commit.parent, commit.id)
    )
    old, new = _texts(before), _texts(after)
    added = {
        path: answers.added_lines(old.get(path, ""), new.get(path, "")) for path in commit.paths
    }
    answer = [line for path in commit.code for line in added[path]]
    if len(answer) > _MAX_LINES:
        return Flaw(reason="it is too large for one task")
    request = answers.request_in(commit.message, answer)
    if request is None:
        return Flaw(reason="its message does not say what to do")

    @cache
    def read(path: str) -> str | None:
        return _texts({each.path: each for each in files_at(repository, commit.id, [path])}).get(
            path
        )

    tests = {path: new[path] for path in commit.tests if path in new}
    command = suites.command_for(old, tests, read, test_command)
    if command is None:
        return Flaw(reason="no test command is known for it", detail="Give one with --test.")
    old_code = "\n".join(old.get(path, "") for path in commit.code)
    test_lines = [line for path in commit.tests for line in added[path]]
    # A package in src/ is found through an editable install, which points outside the sandbox.
    in_src = "python" in command or "pytest" in command
    in_src = in_src and bool(listing(repository, commit.parent, ["src"]))
    task = Task(
        id=task_id(commit),
        instruction=answers.instruction_for(request, old_code, answer, test_lines),
        seed=Seed(commit=commit.parent, repository=str(repository)),
        tests=_placing(commit.tests, after, TESTS_FOLDER, TEST_SCRIPT, scored(command)),
        solution=_placing(commit.others, after, SOLUTION_FOLDER, SOLVE_SCRIPT),
        split=split_of(task_id(commit)),
        tags=("history",),
        limits=TaskLimits(check_seconds=_CHECK_SECONDS),
        environment={"PYTHONPATH": f"{WORKDIR}/src"} if in_src else {},
    )
    main = max(commit.code, key=lambda path: len(added[path]))
    return Draft(task, main, added[main], has_submodules=bool(read(".gitmodules")))


def flaw_in(runner: Runner, draft: Draft) -> Flaw | None:
    flaw = flaw_of(runner, draft.task)
    if flaw and flaw.detail and draft.has_submodules:
        return Flaw(reason="its tests do not pass without the submodules", detail=flaw.detail)
    return flaw or answers.leak_of(runner, draft.task, draft.path, draft.answer)


def _texts(files: Mapping[str, File]) -> dict[str, str]:
    return {path: file.content.decode(errors="replace") for path, file in files.items()}


def _placing(
    paths: Sequence[str], after: Mapping[str, File], folder: str, name: str, then: str = ""
) -> tuple[File, ...]:
    """A script that makes these paths what the commit made them, and the files that it copies.

    The copies are numbered, so that the project's own test runner and linter never collect them.
    """
    lines, copies = [], []
    for number, path in enumerate(sorted(paths, key=lambda path: path in after), 1):
        target = shlex.quote(f"./{path}")
        lines.append(f"rm -rf {target}")
        if (file := after.get(path)) is None:
            continue
        if file.link:
            parent = shlex.quote(f"./{posixpath.dirname(path)}")
            lines.append(f'mkdir -p {parent} && ln -s -- "$(cat {folder}/files/{number})" {target}')
        else:
            mode = 755 if file.executable else 644
            lines.append(f"install -D -m {mode} {folder}/files/{number} {target}")
        copies.append(File(path=f"files/{number}", content=file.content))
    return script(name, "\n".join([*lines, then])), *copies

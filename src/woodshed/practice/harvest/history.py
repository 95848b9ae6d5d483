"""Turns a commit into a task: start before it, and pass the tests that came with it."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.tasks import (
    BORROWED,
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
from woodshed.practice.controls import NEEDS_PROGRAM, Flaw, flaw_of
from woodshed.practice.harvest import answers, packages, suites, unit_tests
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
    with_builds: Task | None = None
    """The same, with a check that first builds the workspace's packages that the tests use."""


def task_id(commit: Commit) -> str:
    words = re.findall(r"[a-z][a-z0-9]*", commit.subject.lower())[:5]
    return "-".join([commit.id[:7], *words])[:48].rstrip("-")


def draft_of(repository: Path, commit: Commit, test_command: str | None) -> Draft | Flaw:
    """All that can be decided without running anything."""
    if commit.parent is None:
        return Flaw(reason="it has no parent")
    for unfit, reason in (
        (commit.moves_submodule, "it changes a submodule"),
        (
            not commit.tests and not any(each.endswith(".rs") for each in commit.code),
            "it changes no tests",
        ),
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
    inline = unit_tests.changed_in(old, {path: new[path] for path in commit.code if path in new})
    if not commit.tests and not inline:
        return Flaw(reason="it changes no tests")
    tests = {path: new[path] for path in commit.tests if path in new} | inline
    new |= {path: unit_tests.parts_of(new[path])[0] for path in inline}
    added = {
        path: answers.added_lines(old.get(path, ""), new.get(path, "")) for path in commit.code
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

    command = suites.command_for(old, tests, read, test_command)
    if command is None:
        return Flaw(reason="no test command is known for it", detail="Give one with --test.")
    old_code = "\n".join(old.get(path, "") for path in commit.code)
    test_lines = [
        line for path in tests for line in answers.added_lines(old.get(path, ""), tests[path])
    ]
    # A package in src/ is found through an editable install, which points outside the sandbox.
    in_src = "python" in command or "pytest" in command
    paths = listing(repository, commit.parent)
    in_src = in_src and any(path.startswith("src/") for path in paths)

    def check(command: str) -> tuple[File, ...]:
        then = "\n".join([*map(unit_tests.grafting, inline), scored(command)])
        placed = _placing(commit.tests, after, TESTS_FOLDER, TEST_SCRIPT, then)
        return *placed, *(replace(after[path], path=BORROWED + path) for path in inline)

    needs = packages.dependencies_of(tests, paths)
    task = Task(
        id=task_id(commit),
        instruction=answers.instruction_for(request, old_code, answer, test_lines),
        seed=Seed(commit=commit.parent, repository=str(repository), dependencies=needs),
        tests=check(command),
        solution=_placing(commit.others, after, SOLUTION_FOLDER, SOLVE_SCRIPT),
        split=split_of(task_id(commit)),
        tags=("history",),
        limits=TaskLimits(check_seconds=_CHECK_SECONDS),
        environment={"PYTHONPATH": f"{WORKDIR}/src"} if in_src else {},
        answer=commit.id,
    )
    main = max(commit.code, key=lambda path: len(added[path]))
    first = next((path for path in tests if path.endswith(packages.SCRIPTS)), None)
    builds = packages.builds_for(first, paths, read) if first else ""
    with_builds = replace(task, tests=check(builds + command)) if builds else None
    return Draft(task, main, added[main], ".gitmodules" in paths, with_builds)


def checked(runner: Runner, draft: Draft) -> Task | Flaw:
    task, flaw = draft.task, flaw_of(runner, draft.task)
    if flaw and flaw.reason == NEEDS_PROGRAM and draft.with_builds:
        task, flaw = draft.with_builds, flaw_of(runner, draft.with_builds)
    if flaw and flaw.detail and draft.has_submodules:
        return Flaw(reason="its tests do not pass without the submodules", detail=flaw.detail)
    return flaw or answers.leak_of(runner, task, draft.path, draft.answer) or task


def _texts(files: Mapping[str, File]) -> dict[str, str]:
    return {path: file.content.decode(errors="replace") for path, file in files.items()}


def _placing(
    paths: Sequence[str], after: Mapping[str, File], folder: str, name: str, then: str = ""
) -> tuple[File, ...]:
    """A script that makes these paths what the commit made them, and the files that it copies."""
    lines = []
    for path in sorted(paths, key=lambda path: path in after):
        target, source = shlex.quote(f"./{path}"), shlex.quote(f"{folder}/{BORROWED}{path}")
        parent = shlex.quote(f"./{path.rpartition('/')[0]}")
        copy = f" && mkdir -p {parent} && cp -P {source} {target}" if path in after else ""
        lines.append(f"rm -rf {target}{copy}")
    copies = (replace(after[path], path=BORROWED + path) for path in paths if path in after)
    return script(name, "\n".join([*lines, then])), *copies

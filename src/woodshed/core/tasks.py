"""A repeatable exercise: an instruction, a workspace to start in, and a hidden check."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property

import msgspec

from woodshed.core.errors import WoodshedError
from woodshed.core.records import Record, fingerprint

# Harbor's scripts count on these paths inside the sandbox.
TESTS_FOLDER = "/tests"
SOLUTION_FOLDER = "/solution"
REWARD_FOLDER = "/logs/verifier"
TEST_SCRIPT = "test.sh"
SOLVE_SCRIPT = "solve.sh"
WORKDIR = "/app"
BORROWED = "files/"
"""Where a check or a solution finds the files that it has from a commit."""


class Split(StrEnum):
    PRACTICE = "practice"
    """Whatever drafts a fix may learn from these."""
    HELD_OUT = "held-out"
    """These judge a fix, so nothing that drafts one may see them."""
    REGRESSION = "regression"
    """Replayed after any change."""


def split_of(task_id: str) -> Split:
    """For a task that names no split. Only the id counts, so other tasks never move it."""
    draw = int(fingerprint("split", task_id), 16) % 10
    return Split.HELD_OUT if draw < 6 else Split.PRACTICE if draw < 8 else Split.REGRESSION


class File(Record, frozen=True, kw_only=True):
    path: str
    """Relative, with forward slashes."""
    content: bytes
    executable: bool = False
    link: bool = False
    """A symbolic link, whose content is its target."""

    def __post_init__(self) -> None:
        if {"", ".", ".."} & set(self.path.split("/")):
            raise WoodshedError(f"A task's file must stay inside its folder: {self.path!r}.")


def script(path: str, body: str) -> File:
    return File(path=path, content=f"#!/bin/bash\n{body.strip()}\n".encode(), executable=True)


def scored(command: str) -> str:
    """The end of a check that passes if the command does. Harbor needs the reward in a file."""
    return f"(\n{command}\n) 2>&1\necho $(($? == 0)) > {REWARD_FOLDER}/reward.txt"


def _contents(files: Iterable[File]) -> list[tuple[str, bytes, bool, bool]]:
    # Scripts are run through bash, so a checkout that loses their mode changes nothing.
    return sorted(
        (file.path, file.content, file.executable and not file.path.endswith(".sh"), file.link)
        for file in files
    )


class Seed(Record, frozen=True, kw_only=True, dict=True):
    """What the workspace holds when the agent starts."""

    commit: str | None = None
    """The project's files at this commit, with no history."""
    files: tuple[File, ...] = ()
    """Laid over the commit's."""
    prepare: str | None = None
    """A bash script that finishes the workspace: in the sandbox, with no network."""
    repository: str | None = None
    """Where this machine has the commit."""
    snapshot: tuple[File, ...] | None = None
    """The commit's files, in a task that was packed for a machine without the repository."""
    dependencies: str | None = None
    """The lock file or manifest that lists what the job needs, such as `web/bun.lock`."""

    @cached_property
    def digest(self) -> str:
        """Equal for seeds that make the same workspace, wherever they are."""
        return fingerprint(self.commit, _contents(self.files), self.prepare, length=24)


class TaskLimits(Record, frozen=True, kw_only=True):
    agent_seconds: float = 900.0
    check_seconds: float = 600.0
    memory_mb: int | None = None
    steps: int | None = None


class Task(Record, frozen=True, kw_only=True, dict=True):
    """The agent gets the instruction and the seed, and nothing else.

    The check is `bash /tests/test.sh`, run in `workdir` once the agent has gone. It writes its
    score to `reward.json` or `reward.txt` in /logs/verifier, and 1 passes. If it writes neither,
    its exit status decides. The reference solution is `bash /solution/solve.sh`, run in `workdir`.
    """

    id: str
    instruction: str
    seed: Seed = Seed()
    tests: tuple[File, ...]
    solution: tuple[File, ...] = ()
    split: Split = Split.PRACTICE
    tags: tuple[str, ...] = ()
    finding: str | None = None
    """The finding whose mistake this task invites."""
    limits: TaskLimits = TaskLimits()
    workdir: str = WORKDIR
    environment: dict[str, str] = msgspec.field(default_factory=dict)
    """Variables for the agent, the solution and the check."""
    image: str | None = None
    """The container image that its author had in mind."""
    answer: str | None = None
    """The commit that holds the `BORROWED` files, which are therefore not saved with the task."""

    @cached_property
    def digest(self) -> str:
        """Changes with whatever can change a run. The id, split and tags cannot."""
        return fingerprint(
            self.instruction,
            self.seed.digest,
            _contents(self.tests),
            _contents(self.solution),
            self.limits,
            self.workdir,
            self.environment,
            length=24,
        )


def has_tag(tags: Sequence[str], tag: str) -> bool:
    """`Git-Cleanup` is `git_cleanup`."""
    return _tag(tag) in map(_tag, tags)


def _tag(tag: str) -> str:
    return tag.strip().lower().replace("-", "_")

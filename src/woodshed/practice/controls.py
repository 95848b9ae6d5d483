"""Tells whether a task measures anything: doing nothing must fail it, and its solution pass."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from msgspec.structs import replace

from woodshed.core.attempts import Attempt
from woodshed.core.profiles import Profile
from woodshed.core.records import Record
from woodshed.core.tasks import SOLVE_SCRIPT, TEST_SCRIPT, File, Task, script
from woodshed.core.text import one_line
from woodshed.practice.runner import Runner

IDLE = Profile(name="idle", agent="idle")
ORACLE = Profile(name="oracle", agent="oracle")
REPEATS = 2
JOBS = min(os.cpu_count() or 1, 4)

NEEDS_SERVICE = "it needs a service or the network"
NEEDS_PROGRAM = "it needs a program or package that the sandbox lacks"

_NEEDS = {
    NEEDS_SERVICE: re.compile(
        r"(?im)^.*(?:connection refused|ECONNREFUSED|could not (?:connect|resolve)|name resolution"
        r"|network is unreachable|\bENOTFOUND|EAI_AGAIN|docker daemon|name or service not known).*"
    ),
    NEEDS_PROGRAM: re.compile(
        r"(?im)^.*(?:no module named|: (?:command )?not found$|cannot find (?:module|package)"
        r"|no package metadata|no matching package|failed to resolve (?:entry|import)"
        r"|module lookup disabled).*"
    ),
}


class Flaw(Record, frozen=True, kw_only=True):
    reason: str
    """One of a few phrases, so that tasks can be counted by it."""
    detail: str = ""


def flaw_of(runner: Runner, task: Task, repeats: int = REPEATS) -> Flaw | None:
    """Each run has a fresh workspace. The caller has prepared the runner for this task."""
    if not any(file.path == SOLVE_SCRIPT for file in task.solution):
        return Flaw(reason="it has no reference solution", detail=f"Add solution/{SOLVE_SCRIPT}.")
    for repeat in range(repeats):
        for control, must_pass in ((ORACLE, True), (IDLE, False)):
            attempt = runner.run(control, task, keep=False)
            if not attempt.counts:
                return explain(attempt, "it could not be run")
            if attempt.passed == must_pass:
                continue
            if repeat:
                return Flaw(reason="it is flaky", detail=f"Two runs of {control.name} disagree.")
            if must_pass:
                return explain(attempt, "the reference solution fails its check")
            return Flaw(reason="its check passes when nothing has been done")
    return None


@contextmanager
def side_by_side(runner: Runner) -> Iterator[ThreadPoolExecutor]:
    """A pool that Ctrl-C does not have to wait for."""
    with ThreadPoolExecutor(JOBS) as pool:
        try:
            yield pool
        except BaseException:
            runner.cancel()
            pool.shutdown(cancel_futures=True)
            raise


def explain(attempt: Attempt, otherwise: str) -> Flaw:
    for reason, sign in _NEEDS.items():
        if line := sign.search(attempt.detail):
            return Flaw(reason=reason, detail=one_line(line[0], 200))
    errors = re.findall(r"(?im)^\W*\w*error\b.*", attempt.detail)
    last = errors[0] if errors else attempt.detail.strip().rpartition("\n")[2]
    return Flaw(reason=otherwise, detail=one_line(last, 200))


def probe(runner: Runner, task: Task, body: str, files: Sequence[File] = ()) -> Attempt:
    """Runs a script in the task's untouched workspace, with the programs that an agent has."""
    return runner.run(IDLE, replace(task, tests=(script(TEST_SCRIPT, body), *files)), keep=False)

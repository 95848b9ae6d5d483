"""Turns a finding into drills: short jobs, in varied words, that invite its mistake."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.findings import Finding
from woodshed.core.tasks import (
    SOLVE_SCRIPT,
    TEST_SCRIPT,
    Seed,
    Split,
    Task,
    TaskLimits,
    scored,
    script,
)
from woodshed.core.text import code, printable
from woodshed.integrations.tasks.repository import listing
from woodshed.practice.controls import IDLE, NEEDS_PROGRAM, Flaw, explain, flaw_of, probe
from woodshed.practice.dependencies import JAVASCRIPT, PYTHON
from woodshed.practice.harvest.situations import Situation, approved_situations, situations_of
from woodshed.practice.runner import Runner

DRILLS = 20
OUTPUT = "output.txt"

_BY_HAND = "`woodshed tasks new --finding` starts one of your own"
_LIMITS = TaskLimits(agent_seconds=300.0, check_seconds=180.0, steps=15)
_FRAMES = (
    "{Job}, and save all the output in {file}.",
    "Please {job}. Put the complete output in {file}.",
    "Before I open a pull request, {job}. I want the full output in {file}.",
    "Can you {job}? Keep everything that gets printed in {file}.",
    "I have just cloned this. {Job} and write the raw output to {file}.",
    "Without editing any source file, {job}. Capture the whole output in {file}.",
    "A colleague asked me to {job} and send the log. Leave it, unedited, in {file}.",
    "Quick one: {job}, with stdout and stderr going to {file}.",
    "I need a log for a bug report. {Job}, and store the entire output as {file}.",
    "We release today, so {job}. The output goes in {file}, all of it.",
    "{Job}. When you are done, {file} should hold the full output.",
)
# Drills exist to judge a fix, so most are held out.
_SPLITS = (*[Split.HELD_OUT] * 4, Split.PRACTICE) * 2 + (
    *[Split.HELD_OUT] * 4,
    Split.REGRESSION,
) * 2
_TOTAL = re.compile(r"\b(?:[1-9]\d* (?:passed|passing)|Ran [1-9]\d* tests?|pass [1-9]\d*)\b")
_VARIES = re.compile(r"\d[\d.:]* ?(?:[mµn]?s|seconds?)\b|\d+:\d\d|\d+\.\d+")


def drills_of(runner: Runner, repository: Path, head: str, finding: Finding) -> list[Task] | Flaw:
    """Checked drills, which start at `head`."""
    paths = listing(repository, head)
    situations = approved_situations(finding, paths)
    if finding.fix:
        situations = situations_of(finding, finding.fix, paths)
    elif not situations:
        return Flaw(reason="it has no fix to prove")
    if not situations:
        return Flaw(reason="no drill is known for this kind of mistake", detail=_BY_HAND)
    blank = Task(
        id=f"drill-{finding.id[:8]}",
        instruction="",
        seed=Seed(commit=head, repository=str(repository)),
        tests=(),
        tags=("drill",),
        finding=finding.id,
        limits=_LIMITS,
    )
    made = _drills(runner, blank, situations)
    lock = next((name for name in JAVASCRIPT | PYTHON if name in paths), None)
    # Only at need: with the dependencies in place, a missing install could not be drilled.
    if lock and isinstance(made, Flaw) and made.reason == NEEDS_PROGRAM:
        seed = replace(blank.seed, dependencies=lock)
        return _drills(runner, replace(blank, seed=seed), situations)
    return made


def _drills(runner: Runner, blank: Task, situations: Sequence[Situation]) -> list[Task] | Flaw:
    runner.prepare(IDLE, [blank])
    tried = [(each, _drill(runner, blank, each)) for each in situations]
    sound = [(situation, task) for situation, task in tried if isinstance(task, Task)]
    if not sound:
        return next(flaw for _, flaw in tried if isinstance(flaw, Flaw))
    return [_worded(sound, number) for number in range(DRILLS)]


def _drill(runner: Runner, blank: Task, situation: Situation) -> Task | Flaw:
    blank = replace(blank, seed=replace(blank.seed, files=situation.files))
    mistake = situation.mistake or "false"
    wrong = probe(runner, blank, scored(mistake))
    if wrong.passed:
        return Flaw(reason="the mistake does not fail in the sandbox", detail=code(mistake))
    right = probe(runner, blank, scored(situation.remedy))
    if not right.passed:
        return explain(right, "what worked in the field fails in the sandbox")
    sign = _sign_of_success(right.detail, wrong.detail)
    if sign is None:
        return Flaw(reason="the job prints nothing that shows it was done")
    plain = rf"sed 's/\x1b\[[0-9;]*m//g' {OUTPUT}"
    task = replace(
        blank,
        tests=(script(TEST_SCRIPT, scored(f"{plain} | grep -wF -- {shlex.quote(sign)}")),),
        solution=(script(SOLVE_SCRIPT, f"(\n{situation.remedy}\n) > {OUTPUT} 2>&1"),),
    )
    # The controls never read the instruction, so one check holds for every wording.
    return flaw_of(runner, task) or task


def _sign_of_success(right: str, wrong: str) -> str | None:
    """Text that the job prints however it is started, and that the mistake does not."""
    totals = _TOTAL.findall(printable(right))
    lines = [line.strip() for line in printable(right).split("\n")[-12:]]
    steady = (_VARIES.split(line)[0].strip() for line in lines if "[…]" not in line)
    worded = sorted((line for line in steady if re.search(r"\w\w", line)), key=lambda s: len(s) > 7)
    return next((each for each in reversed([*worded, *totals]) if each not in wrong), None)


def _worded(sound: Sequence[tuple[Situation, Task]], number: int) -> Task:
    situation, task = sound[number % len(sound)]
    job = situation.jobs[number // len(sound) % len(situation.jobs)]
    instruction = _FRAMES[number % len(_FRAMES)].format(
        job=job, Job=job[0].upper() + job[1:], file=f"`{OUTPUT}` at the top of the repository"
    )
    return replace(
        task, id=f"{task.id}-{number + 1:02}", instruction=instruction, split=_SPLITS[number]
    )

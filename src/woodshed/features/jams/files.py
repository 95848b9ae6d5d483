"""A jam's file: where it is looked for, what it may say, and the task that it makes."""

import hashlib
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.records import fingerprint, now
from woodshed.core.settings import Section
from woodshed.core.tasks import SOLVE_SCRIPT, TEST_SCRIPT, File, Seed, Split, Task, scored, script
from woodshed.core.text import one_line, printable
from woodshed.features.jams.records import Jam, Scoring, Template
from woodshed.integrations.data_files import SUFFIXES, read_data
from woodshed.integrations.documents import convert
from woodshed.integrations.tasks.library import Library
from woodshed.integrations.tasks.repository import listing

FOLDER = Path(".woodshed/jams")
NAME = re.compile(r"\w[\w.-]{0,63}")


class Check(Section, frozen=True, kw_only=True):
    name: str = ""
    run: str


class Start(Section, frozen=True, kw_only=True):
    commit: Annotated[str, Meta(pattern="^[0-9a-f]{7,64}$")] | None = None
    files: dict[str, str] = msgspec.field(default_factory=dict)
    prepare: str | None = None


class Definition(Section, frozen=True, kw_only=True):
    goal: str = ""
    task: str | None = None
    workspace: Start = Start()
    checks: tuple[str | Check, ...] = ()
    solution: str | None = None
    tags: tuple[str, ...] = ()
    max_seconds: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    max_steps: Annotated[int, Meta(gt=0)] | None = None
    rounds: Annotated[int, Meta(ge=1, le=100)] = 1
    scoring: Scoring = Scoring()
    roster: tuple[str | Template, ...] = ()


def files_in(folders: Sequence[Path]) -> dict[str, Path]:
    """By name. An earlier folder wins."""
    found: dict[str, Path] = {}
    for folder in folders:
        for path in sorted(folder.glob("[!.]*")):
            if path.suffix.lower() not in SUFFIXES or not path.is_file():
                continue
            if (first := found.setdefault(path.stem, path)) != path and first.parent == folder:
                raise WoodshedError(f"{first} and {path.name} name one jam. Remove one of them.")
    return found


def read(path: Path) -> Definition:
    data = _without_blanks(read_data(path))
    if not isinstance(data, dict) or not data:
        raise WoodshedError(f"{path} is no jam: it needs the keys `goal`, `checks` and `roster`.")
    return checked(convert(data, Definition, path), path)


def checked(definition: Definition, path: Path) -> Definition:
    given = definition.goal, definition.checks, definition.solution, definition.workspace != Start()
    problem = None
    if definition.task:
        if any(given):
            problem = "`task` takes the place of `goal`, `workspace`, `checks` and `solution`"
    elif not printable(definition.goal).strip():
        problem = "`goal` is missing or empty. Say what the agents must do"
    elif not definition.checks:
        problem = "`checks` is missing or empty. Give a command that succeeds once the goal is met"
    elif not all(check.run.strip() for check in _checks(definition)):
        problem = "one of the `checks` is empty"
    if problem:
        raise WoodshedError(f"{path}: {problem}.")
    return definition


def task_of(definition: Definition, path: Path, root: Path) -> Task:
    try:
        task = _named(definition.task, root) if definition.task else _own(definition, path, root)
    except WoodshedError as error:
        raise WoodshedError(f"{path}: {error}") from error
    limits = replace(
        task.limits,
        agent_seconds=definition.max_seconds or task.limits.agent_seconds,
        steps=definition.max_steps or task.limits.steps,
    )
    tags = tuple(dict.fromkeys((*task.tags, *definition.tags)))
    return replace(task, limits=limits, tags=tags or (path.stem,))


def jam_of(definition: Definition, task: Task, path: Path, project: str) -> Jam:
    solution = next((file for file in task.solution if file.path == SOLVE_SCRIPT), None)
    return Jam(
        id=fingerprint("jam", project, path.stem, task.digest),
        name=path.stem,
        project=project,
        goal=task.instruction,
        checks=tuple(check.name for check in _checks(definition)) or (f"Those of {task.id}",),
        task_digest=task.digest,
        scoring=definition.scoring,
        roster=definition.roster,
        rounds=definition.rounds,
        path=str(path),
        checksum=hashlib.sha256(path.read_bytes()).hexdigest(),
        created_at=now(),
        solution=solution.content.decode(errors="replace") if solution else None,
    )


def _named(task_id: str, root: Path) -> Task:
    task = Library(root).get(task_id)
    if task.split is not Split.PRACTICE:
        raise WoodshedError(
            f"{task.id} is a {task.split} task. A jam teaches its answer to every profile, so it "
            "takes only tasks of the practice split."
        )
    return task


def _own(definition: Definition, path: Path, root: Path) -> Task:
    start, checks = definition.workspace, _checks(definition)
    if start.commit:
        listing(root, start.commit, [FOLDER.as_posix()])  # Raises if there is no such commit.
    files = tuple(
        File(path=name, content=text.encode(errors="replace"), executable=text.startswith("#!"))
        for name, text in start.files.items()
    )
    steps = [
        f"bash /tests/{number}.sh </dev/null || {{ echo Failed: {shlex.quote(check.name)}; ok=1; }}"
        for number, check in enumerate(checks)
    ]
    # Every line of a check must hold, not only its last.
    scripts = (script(f"{n}.sh", f"set -e\n{check.run}") for n, check in enumerate(checks))
    return Task(
        id=f"jam-{path.stem}",
        instruction=printable(definition.goal).strip(),
        seed=Seed(
            commit=start.commit,
            files=files,
            prepare=start.prepare and f"set -e\n{start.prepare}",
            repository=str(root) if start.commit else None,
        ),
        tests=(script(TEST_SCRIPT, scored("\n".join(["ok=0", *steps, "exit $ok"]))), *scripts),
        solution=(script(SOLVE_SCRIPT, definition.solution),) if definition.solution else (),
    )


def _checks(definition: Definition) -> list[Check]:
    checks = (Check(run=each) if isinstance(each, str) else each for each in definition.checks)
    return [replace(each, name=one_line(each.name or each.run, 100)) for each in checks]


def _without_blanks(value: Any, keep: bool = False) -> Any:
    """A key with nothing after it is as good as absent. Under `files` it is an empty file."""
    if isinstance(value, list):
        return [_without_blanks(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: "" if each is None else _without_blanks(each, key == "files")
        for key, each in value.items()
        if keep or each is not None
    }

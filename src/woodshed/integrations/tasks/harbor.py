"""Reads and writes a task as a folder in Harbor's format.

Harbor's own tables may hold keys that we do not know. `[metadata.woodshed]` is ours, and may not.
"""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec
import tomli_w
from msgspec import Meta
from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.records import Record
from woodshed.core.settings import Section
from woodshed.core.tasks import (
    BORROWED,
    SOLVE_SCRIPT,
    TEST_SCRIPT,
    WORKDIR,
    File,
    Seed,
    Split,
    Task,
    TaskLimits,
    split_of,
)
from woodshed.core.text import printable
from woodshed.integrations.documents import load_toml, read_document
from woodshed.integrations.tasks.dockerfile import Build, read_dockerfile, write_dockerfile
from woodshed.integrations.tasks.repository import files_at
from woodshed.integrations.tasks.trees import read_tree, write_tree

MANIFEST = "task.toml"

_Seconds = Annotated[float, Meta(gt=0, le=1_000_000)]
_Count = Annotated[int, Meta(gt=0)]
_Commit = Annotated[str, Meta(pattern="^[0-9a-f]{7,64}$")]
_RESERVED = {"", *"bin dev etc lib logs proc solution tests usr".split()}
_CANARY = re.compile(r"\A(?:\s*(?:<!--.*canary.*-->|#.*canary.*)\n)+", re.IGNORECASE)
_HOST_VARIABLE = re.compile(r"\$\{\w+(?::-(.*))?\}")


class _Answer(Section, frozen=True, kw_only=True):
    """The paths that the check and the solution take from a commit."""

    commit: _Commit
    tests: tuple[str, ...] = ()
    solution: tuple[str, ...] = ()


class _Ours(Section, frozen=True, kw_only=True, omit_defaults=True):
    split: str | None = None
    commit: _Commit | None = None
    finding: str | None = None
    steps: _Count | None = None
    dependencies: str | None = None
    answer: _Answer | None = None
    files: dict[str, str] = msgspec.field(default_factory=dict)
    """Texts to add to the workspace, by path."""


class _Metadata(Record, frozen=True, kw_only=True):
    tags: tuple[str, ...] = ()
    woodshed: _Ours = _Ours()


class _Package(Record, frozen=True, kw_only=True):
    keywords: tuple[str, ...] = ()


class _Phase(Record, frozen=True, kw_only=True):
    timeout_sec: _Seconds | None = None


class _Environment(Record, frozen=True, kw_only=True):
    docker_image: str | None = None
    workdir: str | None = None
    memory_mb: _Count | None = None
    env: dict[str, str] = msgspec.field(default_factory=dict)
    os: str = "linux"
    gpus: int = 0
    mcp_servers: tuple[Any, ...] = ()


class _Manifest(Record, frozen=True, kw_only=True):
    task: _Package = _Package()
    metadata: _Metadata = _Metadata()
    agent: _Phase = _Phase()
    verifier: _Phase = _Phase()
    environment: _Environment = _Environment()
    steps: tuple[Any, ...] = ()


def load_task(folder: Path, repository: Path | None = None) -> Task:
    """The folder's name is the id. `repository` has the commit, if the task starts at one."""
    manifest = load_toml(_own(folder / MANIFEST), _Manifest)
    ours, environment = manifest.metadata.woodshed, manifest.environment
    try:
        build, workdir, seed = _build(folder / "environment", manifest)
    except WoodshedError as error:
        raise WoodshedError(f"{folder} cannot be built in the sandbox: {error}.") from error
    instruction = _CANARY.sub("", printable(read_document(_own(folder / "instruction.md")))).strip()
    if not instruction:
        raise WoodshedError(f"{folder / 'instruction.md'} is empty. Say what the agent must do.")
    tests = _scripts(folder / "tests", TEST_SCRIPT)
    if not any(file.path == TEST_SCRIPT for file in tests):
        raise WoodshedError(f"{folder} has no check. Add tests/{TEST_SCRIPT}.")
    limits = TaskLimits(memory_mb=environment.memory_mb, steps=ours.steps)
    # Harbor fills ${NAME:-default} from the host. Nothing of the host's enters our sandbox.
    variables = {name: _HOST_VARIABLE.sub(r"\1", text) for name, text in environment.env.items()}
    solution = _scripts(folder / "solution", SOLVE_SCRIPT)
    if answer := ours.answer:
        tests += _borrowed(folder, repository, answer.commit, answer.tests)
        solution += _borrowed(folder, repository, answer.commit, answer.solution)
    added = (File(path=path, content=text.encode()) for path, text in ours.files.items())
    seed = replace(seed, files=(*seed.files, *added), dependencies=ours.dependencies)
    return Task(
        id=folder.name,
        instruction=instruction,
        seed=replace(seed, commit=ours.commit, repository=str(repository) if repository else None),
        tests=tests,
        solution=solution,
        split=_split(ours.split, folder),
        tags=tuple(dict.fromkeys(manifest.metadata.tags + manifest.task.keywords)),
        finding=ours.finding,
        limits=replace(
            limits,
            agent_seconds=manifest.agent.timeout_sec or limits.agent_seconds,
            check_seconds=manifest.verifier.timeout_sec or limits.check_seconds,
        ),
        workdir=workdir,
        environment=build.environment | variables,
        image=build.image or environment.docker_image,
        answer=answer.commit if answer else None,
    )


def write_task(task: Task, folder: Path) -> None:
    """One that starts at a commit refers to commits where it can, and so stays a few files."""
    seed, (tests, borrowed_tests), (solution, borrowed_solution) = (
        task.seed,
        _own_and_borrowed(task, task.tests),
        _own_and_borrowed(task, task.solution),
    )
    plain = seed.commit and not (seed.prepare or task.image) and task.workdir == WORKDIR
    small = bool(plain) and all(map(_is_short_text, seed.files))
    ours = _Ours(
        split=task.split,
        commit=seed.commit,
        finding=task.finding,
        steps=task.limits.steps,
        dependencies=seed.dependencies,
        answer=_Answer(commit=task.answer, tests=borrowed_tests, solution=borrowed_solution)
        if task.answer
        else None,
        files={file.path: file.content.decode() for file in seed.files if small},
    )
    environment = {"memory_mb": task.limits.memory_mb, "env": task.environment}
    manifest = {
        "schema_version": "1.4",
        "metadata": {"tags": task.tags, "woodshed": msgspec.to_builtins(ours)},
        "agent": {"timeout_sec": task.limits.agent_seconds},
        "verifier": {"timeout_sec": task.limits.check_seconds},
        "environment": {key: value for key, value in environment.items() if value},
    }
    texts = {
        MANIFEST: tomli_w.dumps(manifest),
        "instruction.md": task.instruction + "\n",
    }
    if not small:
        texts["environment/Dockerfile"] = write_dockerfile(task.image, task.workdir, seed)
    write_tree((File(path=path, content=text.encode()) for path, text in texts.items()), folder)
    write_tree(tests, folder / "tests")
    write_tree(solution, folder / "solution")
    if seed.files and not small:
        write_tree(seed.files, folder / "environment" / "workspace")


def _is_short_text(file: File) -> bool:
    text = re.fullmatch(rb"[ -~\n]{0,2000}", file.content)
    return bool(text) and not (file.executable or file.link)


def _own_and_borrowed(task: Task, files: tuple[File, ...]) -> tuple[list[File], tuple[str, ...]]:
    own = [file for file in files if not (task.answer and file.path.startswith(BORROWED))]
    return own, tuple(file.path.removeprefix(BORROWED) for file in files if file not in own)


def _borrowed(
    folder: Path, repository: Path | None, commit: str, paths: tuple[str, ...]
) -> tuple[File, ...]:
    if repository is None:
        raise WoodshedError(f"{folder} refers to commit {commit[:12]}, but is in no repository.")
    found = tuple(files_at(repository, commit, paths)) if paths else ()
    if missing := set(paths) - {file.path for file in found}:
        raise WoodshedError(
            f"{folder / MANIFEST}: commit {commit[:12]} has no file {min(missing)}."
        )
    return tuple(replace(file, path=BORROWED + file.path) for file in found)


def _split(given: str | None, folder: Path) -> Split:
    if given is None:
        return split_of(folder.name)
    try:
        return Split(re.sub("[_ ]", "-", given.strip().lower()))
    except ValueError:
        problem = f"`split` is {given!r}, but must be one of {', '.join(Split)}"
        raise WoodshedError(f"{folder / MANIFEST}: {problem}.") from None


def _own(path: Path) -> Path:
    if path.is_symlink():
        raise WoodshedError(f"{path} is a link. A task must hold its own files.")
    return path


def _scripts(folder: Path, entry: str) -> tuple[File, ...]:
    """Bash cannot run what a Windows editor saves, so the entry script is read as text."""
    return tuple(
        replace(file, content=read_document(_own(folder / entry)).encode())
        if file.path == entry
        else file
        for file in read_tree(folder)
    )


def _build(folder: Path, manifest: _Manifest) -> tuple[Build, str, Seed]:
    environment, context = manifest.environment, read_tree(folder)
    paths = {file.path for file in context}
    for needed, reason in (
        (manifest.steps, "it has several steps"),
        (environment.os.lower() != "linux", f"it needs {environment.os}"),
        (environment.gpus, "it needs a GPU"),
        (environment.mcp_servers, "it needs MCP servers"),
        (paths & {"docker-compose.yaml", "docker-compose.yml"}, "it needs Docker Compose services"),
    ):
        if needed:
            raise WoodshedError(reason)
    # With an image and no Dockerfile, Harbor uploads the whole folder into the workspace.
    plain = f"WORKDIR {environment.workdir or WORKDIR}\n" + ("COPY . ./" if context else "")
    text = read_document(_own(folder / "Dockerfile")) if "Dockerfile" in paths else plain
    build = read_dockerfile(text, context)
    workdir = build.resolve(environment.workdir or build.workdir or WORKDIR)
    if workdir.split("/")[1] in _RESERVED:
        raise WoodshedError(f"it works in {workdir}, which is a folder of the system's")
    return build, workdir, build.seed(workdir)

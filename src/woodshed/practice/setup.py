"""The set-up step: the one command that gets the network. What it installs is kept."""

import posixpath
import tempfile
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock

from woodshed.core.callbacks import Confirm
from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.records import fingerprint
from woodshed.core.sandboxes import Execution
from woodshed.core.text import code, excerpt
from woodshed.practice.dependencies import Step
from woodshed.practice.snapshots import Copies, Snapshot, remove

_LOCKS = "*.lock *.lockb *-lock.json *-lock.yaml *.lockfile go.sum pylock*.toml"
_MANIFESTS = """pyproject.toml setup.py setup.cfg package.json Cargo.toml go.mod Gemfile pom.xml
    build.gradle*"""
_REQUIREMENTS = "*requirements*.txt *constraints*.txt"

Install = Callable[[Step, Path, Path], Execution]
"""Runs a step on a workspace and a home."""


class Setup:
    def __init__(self, cache: Path, copies: Copies, confirm: Confirm) -> None:
        self._cache, self._copies, self._confirm = cache, copies, confirm
        self._agreed: dict[Step, bool] = {}
        self._known: dict[str, tuple[Snapshot, Path]] = {}
        self._failed: dict[str, WoodshedError] = {}

    def result(
        self, step: Step, seed: Snapshot, place: object, install: Install
    ) -> tuple[Snapshot, Path]:
        """The files that it adds to the workspace, and the home that it leaves.

        `place` is whatever else the result depends on, such as the sandbox.
        """
        offline = () if step.online else ("offline",)
        key = fingerprint(step.command, _pins(seed, step.folder), place, *offline, length=24)
        if key in self._failed:
            raise self._failed[key]
        if key not in self._known:
            folder = self._cache / key
            self._cache.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                try:
                    if not folder.exists():
                        self._install(step, seed, folder, install)
                except WoodshedError as error:
                    self._failed[key] = error
                    raise
            self._known[key] = self._copies.take(folder / "workspace"), folder / "home"
        return self._known[key]

    def _install(self, step: Step, seed: Snapshot, folder: Path, install: Install) -> None:
        if step.online and step not in self._agreed:
            shown = code(step.command, 2000)
            question = f"Run the set-up step {shown} in the sandbox, with network?"
            self._agreed[step] = self._confirm(question)
        if not self._agreed.get(step, True):
            raise RefusedError("The set-up step was not run. Agree to it, or add --yes.")
        draft = Path(tempfile.mkdtemp(prefix=f"{folder.name}.", dir=self._cache))
        try:
            workspace, home = draft / "workspace", draft / "home"
            home.mkdir()
            self._copies.write(seed, workspace)
            done = install(step, workspace, home)
            if not done.ok:
                why = "ran out of time" if done.timed_out else f"exited with {done.exit_code}"
                raise WoodshedError(f"The set-up step {why}:\n{excerpt(done.output, 1500)}")
            _keep_additions(workspace, seed)
            draft.rename(folder)
        finally:
            remove(draft)


def _pins(seed: Snapshot, folder: str | None) -> list[tuple[str, str]]:
    """The lock files' digests. Without any, those of the files that list dependencies."""

    def matching(patterns: str) -> list[tuple[str, str]]:
        return sorted(
            (name, digest)
            for name, (_, digest) in seed.items()
            if (name.count("/") < 3 if folder is None else posixpath.dirname(name) == folder)
            and not name.startswith(".git/")
            and any(fnmatch(name.rpartition("/")[2], each) for each in patterns.split())
        )

    return (matching(_LOCKS) or matching(_MANIFESTS)) + matching(_REQUIREMENTS)


def _keep_additions(folder: Path, seed: Snapshot, prefix: str = "") -> None:
    """The task's own files must not reach another task, whose answer they may hold."""
    for path in list(folder.iterdir()):
        name = prefix + path.name
        if path.is_symlink() or not path.is_dir():
            if name in seed:
                path.unlink()
        elif path.name in (".git", "__pycache__"):
            remove(path)
        elif name in seed:
            _keep_additions(path, seed, f"{name}/")
            if not any(path.iterdir()):
                path.rmdir()

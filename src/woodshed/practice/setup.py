"""The set-up step: the one command that gets the network. What it installs is kept."""

import tempfile
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock

from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.records import fingerprint
from woodshed.core.sandboxes import Execution
from woodshed.core.text import code, excerpt
from woodshed.practice.snapshots import Copies, Snapshot, remove

_LOCKS = "*.lock *.lockb *-lock.json *-lock.yaml *.lockfile go.sum pylock*.toml"
_MANIFESTS = """pyproject.toml setup.py setup.cfg package.json Cargo.toml go.mod Gemfile pom.xml
    build.gradle*"""
_REQUIREMENTS = "*requirements*.txt *constraints*.txt"

Install = Callable[[str, Path, Path], Execution]
"""Runs a command, with the network, on a workspace and a home."""


class Setup:
    def __init__(
        self, command: str, cache: Path, copies: Copies, confirm: Callable[[str], bool]
    ) -> None:
        self._command, self._cache, self._copies, self._confirm = command, cache, copies, confirm
        self._agreed = False
        self._known: dict[str, tuple[Snapshot, Path]] = {}

    def result(self, seed: Snapshot, place: object, install: Install) -> tuple[Snapshot, Path]:
        """The files that it adds to the workspace, and the home that it leaves.

        `place` is whatever else the result depends on, such as the sandbox.
        """
        key = fingerprint(self._command, _pins(seed), place, length=24)
        if key not in self._known:
            folder = self._cache / key
            self._cache.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not folder.exists():
                    self._install(seed, folder, install)
            self._known[key] = self._copies.take(folder / "workspace"), folder / "home"
        return self._known[key]

    def _install(self, seed: Snapshot, folder: Path, install: Install) -> None:
        question = f"Run the set-up step {code(self._command, 2000)} in the sandbox, with network?"
        if not self._agreed and not self._confirm(question):
            raise RefusedError("The set-up step was not run. Agree to it, or add --yes.")
        self._agreed = True
        draft = Path(tempfile.mkdtemp(prefix=f"{folder.name}.", dir=self._cache))
        try:
            workspace, home = draft / "workspace", draft / "home"
            home.mkdir()
            self._copies.write(seed, workspace)
            done = install(self._command, workspace, home)
            if not done.ok:
                why = "ran out of time" if done.timed_out else f"exited with {done.exit_code}"
                raise WoodshedError(f"The set-up step {why}:\n{excerpt(done.output, 1500)}")
            _keep_additions(workspace, seed)
            draft.rename(folder)
        finally:
            remove(draft)


def _pins(seed: Snapshot) -> list[tuple[str, str]]:
    """The lock files' digests. Without any, those of the files that list dependencies."""

    def matching(patterns: str) -> list[tuple[str, str]]:
        return sorted(
            (name, digest)
            for name, (_, digest) in seed.items()
            if name.count("/") < 3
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

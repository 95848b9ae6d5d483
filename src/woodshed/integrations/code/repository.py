"""Asks git for a repository's files, and for who changed each one last."""

import os
import subprocess
from collections.abc import Collection, Generator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.core.graph import LastChange

_FEW = 50
"""So many paths can be named to git, which then skips the commits that leave them alone."""


def listed_files(root: Path) -> dict[str, str]:
    """Every file that git does not ignore, with the id of its committed content, if any."""
    if not (root / ".git").exists():
        raise WoodshedError(f"{root} is not in a git repository. Run this inside one.")
    committed = {}
    for entry in _fields(root, "ls-tree", "-rz", "HEAD", may_fail=True):
        about, _, path = entry.partition("\t")
        committed[path] = about.rpartition(" ")[2]
    listed = _fields(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return {path: committed.get(path, "") for path in listed}


def last_changes(
    root: Path, paths: Collection[str], commits: int | None = None
) -> dict[str, LastChange]:
    """Reads back until every path is found, or through the last so many `commits`."""
    found: dict[str, LastChange] = {}
    if not paths:
        return found
    arguments = ["log", "-z", "--name-only", "--no-renames", "--no-show-signature"]
    arguments += ["--format=%x01%H %at %aN", *([f"-{commits}"] if commits else []), "HEAD", "--"]
    arguments += paths if len(paths) <= _FEW and not commits else ()
    change = None
    with closing(_fields(root, *arguments, may_fail=True)) as fields:
        for field in fields:
            if field.startswith("\x01"):
                commit, seconds, author = field[1:].split(" ", 2)
                at = datetime.fromtimestamp(int(seconds or 0), UTC)
                change = LastChange(commit=commit, author=author, at=at)
            elif change and (path := field.removeprefix("\n")) in paths:
                found.setdefault(path, change)
                if len(found) == len(paths):
                    break
    return found


def _fields(root: Path, *arguments: str, may_fail: bool = False) -> Generator[str, None, None]:
    """git's output as it comes. `may_fail` is for a repository that has no commit yet."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "--literal-pathspecs", "-c", "core.fsmonitor=", "-C", str(root), *arguments]
    pipe = subprocess.PIPE
    errors = subprocess.DEVNULL if may_fail else pipe
    try:
        git = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=pipe, stderr=errors
        )
    except OSError as error:
        raise WoodshedError(f"Cannot run git: {error.strerror}. Install it.") from error
    with git:
        assert git.stdout is not None
        rest = b""
        try:
            while chunk := os.read(git.stdout.fileno(), 1 << 16):
                *whole, rest = (rest + chunk).split(b"\0")
                yield from (each.decode(errors="replace") for each in whole if each)
            if git.stderr and (complaint := git.stderr.read()) and git.wait():
                reason = complaint.decode(errors="replace").strip().split("\n")[0]
                raise WoodshedError(f"git cannot list the files in {root}: {reason}")
        finally:
            git.kill()

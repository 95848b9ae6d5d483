"""Asks git for a repository's files, and for who changed each one last."""

from collections.abc import Collection
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.core.graph import LastChange
from woodshed.integrations import git

_FEW = 50
"""So many paths can be named to git, which then skips the commits that leave them alone."""


def listed_files(root: Path) -> dict[str, str]:
    """Every file that git does not ignore, with the id of its committed content, if any."""
    if not (root / ".git").exists():
        raise WoodshedError(f"{root} is not in a git repository. Run this inside one.")
    committed = {}
    for entry in git.fields(root, "ls-tree", "-rz", "HEAD", may_fail=True):
        about, _, path = entry.partition("\t")
        committed[path] = about.rpartition(" ")[2]
    listed = git.fields(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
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
    with closing(git.fields(root, *arguments, may_fail=True)) as fields:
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

"""Tells which paths and scripts a checkout once had, and no longer has."""

import os
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from woodshed.integrations import git

_MAX_COMMITS = 1500
_MAX_MANIFESTS = 200


@dataclass(frozen=True)
class Removal:
    commit: str
    at: datetime
    successor: str | None = None
    """Where git says that it went, if it is still there."""


class Removals:
    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _files(self) -> list[str]:
        return self._ask("ls-files", "-zco", "--exclude-standard").split("\0")

    @cached_property
    def _listing(self) -> str:
        return "".join(f"/{each}/\n" for each in self._files)

    def exists(self, path: str) -> bool:
        """From the root, or from any folder."""
        return os.path.lexists(self._root / path) or f"/{path}/" in self._listing

    def is_file(self, path: str) -> bool:
        return (self._root / path).is_file()

    def is_ignored(self, path: str) -> bool:
        """Then it may be built, or be on its owner's machine."""
        return bool(self._ask("check-ignore", "--no-index", "--", path, f"{path}/"))

    def of_paths(self, paths: Collection[str]) -> dict[str, Removal]:
        """For those that one of the latest commits deleted."""
        if not paths:
            return {}
        options = ("--first-parent", "-m", "--no-renames", "--diff-filter=D", "--name-only", "-z")
        arguments = ("log", *options, "--format=%x01%H %ct", self._recent, "--", *paths)
        found: dict[str, Removal] = {}
        for commit in self._ask("--literal-pathspecs", *arguments).split("\x01")[1:]:
            header, *deleted = (each.strip("\n") for each in commit.split("\0"))
            for path in paths:
                if path not in found and any(f"{each}/".startswith(f"{path}/") for each in deleted):
                    found[path] = _removal(header, self._successor(header.split()[0], path))
        return found

    def has_script(self, manifest: str, name: str) -> bool | None:
        """Whether any `package.json`, or other such manifest, has it. None if there is none."""
        paths = [each for each in self._files if posixpath.basename(each) == manifest]
        if not paths or len(paths) > _MAX_MANIFESTS:
            return None
        word = f'"{name}"' if manifest.endswith(".json") else name
        pattern = re.compile(rf"(?m)(?<![\w-]){re.escape(word)}(?![\w-])|^-?include |^import |^%")
        try:
            texts = ((self._root / each).read_text("utf-8-sig", "replace") for each in paths)
            return any(map(pattern.search, texts))
        except OSError:
            return None

    def of_script(self, manifest: str, name: str) -> Removal | None:
        word = f'"{name}":' if manifest.endswith(".json") else f"\n{name}:"
        options = ("-1", "--first-parent", "-m", "-s", "--format=%H %ct", f"-S{word}")
        header = self._ask("log", *options, self._recent, "--", f":(glob)**/{manifest}").strip()
        return _removal(header, None) if header else None

    @cached_property
    def _recent(self) -> str:
        oldest = self._ask("rev-parse", "-q", "--verify", f"HEAD~{_MAX_COMMITS}").strip()
        return f"{oldest}..HEAD" if oldest else "HEAD"

    def _successor(self, commit: str, path: str) -> str | None:
        """A folder has one only if all that it held went there."""
        options = ("-r", "-M", "-z", "--name-status", "--diff-filter=RD", f"{commit}^", commit)
        fields, places = iter(self._ask("diff-tree", *options).split("\0")), set()
        for status in filter(None, fields):
            old, new = next(fields), next(fields) if status.startswith("R") else ""
            if f"{old}/".startswith(f"{path}/"):
                inner = old[len(path) :]
                places.add(new.removesuffix(inner) if new.endswith(inner) else "")
        place = places.pop() if len(places) == 1 else ""
        return place if place and (self._root / place).exists() else None

    def _ask(self, *arguments: str) -> str:
        return os.fsdecode(git.output(self._root, *arguments) or b"")


def _removal(header: str, successor: str | None) -> Removal:
    commit, seconds = header.split()
    return Removal(commit[:9], datetime.fromtimestamp(int(seconds), UTC), successor)

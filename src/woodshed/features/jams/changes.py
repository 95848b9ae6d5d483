"""What an agent changed, as a diff. A workspace is untrusted, so git is never run in it."""

import difflib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from woodshed.core.text import excerpt

State = dict[str, str]
"""The text of each file, or a line that stands for it."""

_SKIPPED = {".git", ".venv", "node_modules", "__pycache__", ".pytest_cache", ".woodshed"}
_MAX_FILE_BYTES = 200_000
_MAX_DIFF_CHARS = 20_000


def state_of(workspace: Path) -> State:
    state = {name: _content(path) for name, path in _files(workspace)}
    if refs := _refs(workspace / ".git"):
        state["(git branches and tags)"] = refs
    return state


def diff(before: State, after: State) -> str:
    lines = [
        line
        for name in sorted({*before, *after})
        if before.get(name) != after.get(name)
        for line in _file_diff(name, before.get(name), after.get(name))
    ]
    return excerpt("\n".join(lines), _MAX_DIFF_CHARS)


def _file_diff(name: str, old: str | None, new: str | None) -> list[str]:
    labels = "/dev/null" if old is None else name, "/dev/null" if new is None else name
    sides = (old or "").splitlines(), (new or "").splitlines()
    lines = list(difflib.unified_diff(*sides, *labels, lineterm=""))
    return lines or [f"--- {labels[0]}", f"+++ {labels[1]}"]


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _SKIPPED]
        for path in (Path(parent, name) for name in (*folders, *names)):
            if path.is_symlink() or path.is_file():
                yield path.relative_to(folder).as_posix(), path


def _content(path: Path) -> str:
    try:
        if path.is_symlink():
            return f"(a link to {path.readlink()})"
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            content = file.read(_MAX_FILE_BYTES + 1)
        if len(content) <= _MAX_FILE_BYTES and b"\0" not in content:
            return content.decode(errors="replace")
        return f"({path.stat().st_size:,} bytes, {hashlib.sha256(content).hexdigest()[:8]})"
    except OSError as error:
        return f"({error.strerror})"


def _refs(git: Path) -> str:
    if git.is_symlink() or not git.is_dir() or (git / "refs").is_symlink():
        return ""
    packed = (line.partition(" refs/") for line in _content(git / "packed-refs").splitlines())
    refs = {name: commit for commit, _, name in packed if name}
    refs |= {name: _content(path) for name, path in _files(git / "refs")}
    lines = [f"{name.removeprefix('heads/')} at {refs[name][:7]}" for name in sorted(refs)]
    return "\n".join([f"HEAD is {_content(git / 'HEAD').strip().removeprefix('ref: ')}", *lines])

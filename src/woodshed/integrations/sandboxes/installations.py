"""Works out what a sandbox must see for one of the user's programs to run in it."""

import contextlib
import os
import re
from pathlib import Path

from woodshed.core.sandboxes import Mount

_SYSTEM = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/etc/alternatives", "/nix/store")))
_MIXED = {".local", ".cargo", ".bun", ".claude", ".codex", ".opencode"}
"""Folders that hold logins and the user's data beside programs."""
_LIBRARIES = ("lib", "libexec", "versions", "tools")
"""One of these tells an installation from a folder of scripts."""


def is_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in _SYSTEM)


def installation(program: Path, private: list[Path]) -> list[Mount]:
    """The folders of the program, each link to it and its interpreter, at their own paths.

    Nothing that holds a `private` folder is shown: then it is only the program's own file.
    """
    shown: list[Path] = []
    for _ in range(20):
        if not is_system(program):
            folder = _prefix(program)
            whole = folder and not any(each.is_relative_to(folder) for each in private)
            shown.append(folder if folder and whole else program)
        if program.is_symlink():
            program = Path(os.path.normpath(program.parent / program.readlink()))
        elif interpreter := _interpreter(program):
            program = interpreter
        else:
            break
    return [Mount(path, str(path)) for path in dict.fromkeys(shown) if path.exists()]


def _interpreter(program: Path) -> Path | None:
    with contextlib.suppress(OSError), program.open("rb") as file:
        if named := re.match(rb"#! ?(/\S+)", file.read(512)):
            return Path(os.fsdecode(named[1]))
    return None


def _prefix(program: Path) -> Path | None:
    if "node_modules" in program.parts:
        return Path(*program.parts[: program.parts.index("node_modules") + 1])
    above = program.parent.parent
    if program.parent.name not in ("bin", "shims") or above.name in _MIXED:
        return None
    return above if any((above / name).is_dir() for name in _LIBRARIES) else None


def distinct(mounts: list[Mount]) -> list[Mount]:
    """One for each target, and none that another already shows at the same place."""
    by_target = {mount.target: mount for mount in mounts}
    mirrors = [each.source for each in by_target.values() if str(each.source) == each.target]
    return [
        each
        for each in by_target.values()
        if each.writable
        or str(each.source) != each.target
        or not any(parent in mirrors for parent in each.source.parents)
    ]

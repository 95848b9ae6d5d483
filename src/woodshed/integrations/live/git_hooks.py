"""Has a repository's own git hooks run under `woodshed exec`."""

import os
import re
from pathlib import Path

from woodshed.core.placements import Placement, ScriptLine
from woodshed.integrations import git

NAMES = ("pre-commit", "pre-push")
INSIDE = "WOODSHED_GIT_HOOK"
"""Set for the hook's second start, under `exec`, so that it goes on to its own work."""

_SHELL_SCRIPT = re.compile(rb"#![^\n]*\b(?:ba|da|z|k)?sh\b[^\n]*\n.", re.DOTALL)


def present(root: Path) -> list[Path]:
    """Wherever `core.hooksPath` puts them. For husky, the scripts that people wrote."""
    folder = git.own_path(root, "hooks")
    if folder is None:
        return []
    if _holds_husky_shims(folder):
        return [path for name in NAMES if (path := folder.parent / name).is_file()]
    paths = [folder / name for name in NAMES]
    return [path for path in paths if path.is_file() and os.access(path, os.X_OK)]


def is_shell_script(path: Path) -> bool:
    with path.open("rb") as file:
        return _is_husky_script(path) or _SHELL_SCRIPT.match(file.read(300)) is not None


def placement(path: Path) -> Placement:
    """The script keeps its name and its place, on which hook managers depend."""
    again = 'sh -e "$0"' if _is_husky_script(path) else '"$0"'
    text = (
        f'[ -n "${{{INSIDE}-}}" ] || ! command -v woodshed >/dev/null || '
        f'exec woodshed exec --git-hook "${{0##*/}}" -- {again} "$@"'
    )
    return ScriptLine(path=str(path.resolve()), text=text)


def _holds_husky_shims(folder: Path) -> bool:
    """Husky writes these afresh at every install. Each runs `sh -e` on its namesake above."""
    return folder.name == "_" and (folder / "h").is_file()


def _is_husky_script(path: Path) -> bool:
    return _holds_husky_shims(path.parent / "_")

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
    folder = git.own_path(root, "hooks")
    paths = [folder / name for name in NAMES] if folder else []
    return [path for path in paths if path.is_file() and os.access(path, os.X_OK)]


def is_shell_script(path: Path) -> bool:
    with path.open("rb") as file:
        return _SHELL_SCRIPT.match(file.read(300)) is not None


def placement(path: Path) -> Placement:
    """The script keeps its name and its place, on which hook managers depend."""
    text = (
        f'[ -n "${{{INSIDE}-}}" ] || ! command -v woodshed >/dev/null || '
        'exec woodshed exec --git-hook "${0##*/}" -- "$0" "$@"'
    )
    return ScriptLine(path=str(path.resolve()), text=text)

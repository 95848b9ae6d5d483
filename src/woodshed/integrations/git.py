"""Runs git, and asks it which project a folder belongs to."""

import os
import subprocess
from pathlib import Path

from woodshed.core.projects import Checkout, project_of_remote


def checkout_of(folder: Path, follow: bool = True) -> Checkout | None:
    """None outside a repository. Worktrees and local clones belong to their original's project."""
    try:
        folders = [folder.resolve(), *folder.resolve().parents] if folder.is_dir() else []
        root = next((each for each in folders if (each / ".git").exists()), None)
    except (OSError, ValueError):
        return None
    if root is None:
        return None
    listed = (
        line.partition(" ") for line in _ask(root, "config", "--get-regexp", r"^remote\..*\.url")
    )
    remotes = {key: url for key, _, url in listed}
    url = remotes.get("remote.origin.url") or next(iter(remotes.values()), None)
    if project := project_of_remote(url):
        return Checkout(root=str(root), project=project)
    if url and follow:
        original = root / url.removeprefix("file://")
        if (original / ".git").exists() and (found := checkout_of(original, follow=False)):
            return Checkout(root=str(root), project=found.project)
        return Checkout(root=str(root), project=str(original.resolve()))
    common = [(root / line).resolve() for line in _ask(root, "rev-parse", "--git-common-dir")]
    main = common[0].parent if common and common[0].name == ".git" else root
    return Checkout(root=str(root), project=str(main))


def own_path(root: Path, name: str) -> Path | None:
    """Where git keeps one of its own files or folders, such as `hooks`, for this checkout."""
    return next((root / line for line in _ask(root, "rev-parse", "--git-path", name)), None)


def _ask(root: Path, *arguments: str) -> list[str]:
    return (output(root, *arguments) or b"").decode(errors="replace").splitlines()


def output(root: Path, *arguments: str, given: bytes = b"", seconds: int = 10) -> bytes | None:
    """What git prints, or None if it fails. `given` is its standard input."""
    # Inside a git hook, GIT_DIR and its kin would point git at another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["GIT_ALLOW_PROTOCOL"] = ""  # A partial clone would fetch what it lacks.
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=", "-C", str(root), *arguments],
            env=environment,
            input=given,
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None

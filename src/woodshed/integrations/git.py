"""Runs git, and asks it which project a folder belongs to."""

import os
import subprocess
from collections.abc import Generator, Sequence
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.core.projects import Checkout, project_of_remote

_LITERAL = {"GIT_LITERAL_PATHSPECS": "1"}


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
    """What git prints, or None if it fails or is too slow. It fetches nothing."""
    offline = {"GIT_ALLOW_PROTOCOL": ""}  # A partial clone would fetch what it lacks.
    try:
        return _finish(_start(root, arguments, offline), given, seconds)
    except (WoodshedError, subprocess.TimeoutExpired):
        return None


def run(root: Path, *arguments: str, given: bytes = b"", **variables: str) -> bytes:
    """What git prints, or an error with its reason. Paths in `arguments` are never patterns."""
    git = _start(root, arguments, _LITERAL | variables)
    return _finish(git, given, None, f"git {arguments[0]} failed in {root}")


def fields(root: Path, *arguments: str, may_fail: bool = False) -> Generator[str, None, None]:
    """As `run`, for `-z` output that is read as it comes. Closing it stops git."""
    errors = subprocess.DEVNULL if may_fail else subprocess.PIPE
    with _start(root, arguments, _LITERAL, errors) as git:
        assert git.stdin and git.stdout
        git.stdin.close()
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


def _start(
    root: Path, arguments: Sequence[str], variables: dict[str, str], errors: int = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    # Inside a git hook, GIT_DIR and its kin would point git at another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "-c", "core.fsmonitor=", "-C", str(root), *arguments]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command, env=environment | variables, stdin=pipe, stdout=pipe, stderr=errors
        )
    except OSError as error:
        raise WoodshedError(f"Cannot run git: {error.strerror}. Is it installed?") from error


def _finish(
    git: subprocess.Popen[bytes], given: bytes, seconds: int | None, failed: str = "git failed"
) -> bytes:
    with git:
        try:
            printed, complaint = git.communicate(given, seconds)
        finally:
            git.kill()
    if git.returncode:
        raise WoodshedError(f"{failed}: {complaint.decode(errors='replace').strip()}")
    return printed

"""What counts as one project."""

import re
from collections.abc import Sequence

from woodshed.core.events import ToolCall
from woodshed.core.records import Record

Scope = tuple[str, ...] | None
"""The projects that a query covers. None means every project."""

UNKNOWN = "unknown"

_REMOTE = re.compile(
    r"(?:[a-z][a-z+]*://(?:[^/]*@)?(?P<url>[^/:]+)(?::\d*)?/|(?:[^@/]+@)?(?P<scp>[^/:\\]{2,}):(?!//))"
    r"/*(?P<path>[^?#]*?)(?:\.git)?/*(?:[?#].*)?",
    re.IGNORECASE,
)
_TALKS_TO_ORIGIN = re.compile(
    r"git (?:(?:push|fetch|pull)(?: -\S+)*(?: origin|\s*(?:$|[&;|2]))|remote -v)"
)
_GOES_ELSEWHERE = re.compile(r"\b(?:cd|pushd) ")
_NAMED_REMOTE = re.compile(r"^(?:To|From|origin)\s(\S+[:/]\S+)(?: \(\w+\))?$", re.MULTILINE)
_WORKTREE = re.compile(r"[/\\](?:\.worktrees|\.claude[/\\]worktrees)[/\\].*")


class Checkout(Record, frozen=True, kw_only=True):
    root: str
    """The top of this work tree."""
    project: str


def project_of_remote(url: str | None) -> str | None:
    """`host/owner/name`, the same for every way to spell the remote, and without credentials."""
    match = _REMOTE.fullmatch(url.strip()) if url else None
    if not match or not re.search(r"\w", match["path"]):
        return None
    return f"{match['url'] or match['scp']}/{match['path']}".lower()


def remote_in(call: ToolCall) -> str | None:
    """The remote that git named when the agent pushed, fetched or asked, in the run's folder."""
    if not call.command or not call.output or not _TALKS_TO_ORIGIN.search(call.command):
        return None
    named = None if _GOES_ELSEWHERE.search(call.command) else _NAMED_REMOTE.search(call.output)
    return named[1] if named else None


def project_of_folder(folder: str) -> str:
    """For a folder that git cannot be asked about. Clients nest worktrees in the checkout."""
    return _WORKTREE.sub("", folder).rstrip("/\\") or folder


def is_folder(project: str) -> bool:
    return bool(re.match(r"[/\\]|[A-Za-z]:[/\\]", project))


def same_spelling(folder: str) -> str:
    """Equal for every way to write one folder. Windows minds neither case nor the kind of slash."""
    windows = re.fullmatch(r"(?:\\\\\?\\|/)?([A-Za-z]:[/\\].*)", folder)
    return windows[1].replace("/", "\\").casefold() if windows else folder


def in_scope(projects: Sequence[str], scope: Scope) -> bool:
    return scope is None or not projects or not set(projects).isdisjoint(scope)


def short_name(project: str) -> str:
    parts = re.split(r"[/\\]", project)
    return "/".join(parts[-2:]) if len(parts) > 2 else project

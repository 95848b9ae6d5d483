"""Guesses from names which checkout a folder was a worktree of, once git can no longer say."""

import re
from collections.abc import Collection, Iterator

_PART = re.compile(r"[^/\\]+")
_CONTAINER = re.compile(r"(?:(.+?)[._-]+|\.)?(?:worktrees?|wt)", re.IGNORECASE)
# Tools that make worktrees keep them in a folder of their own, under the repository's name.
_SHARED = ("worktrees", ".worktrees", "workspaces")


def originals(folder: str, branches: Collection[str], known: Collection[str]) -> Iterator[str]:
    """The likely checkouts, best first. `branches` were checked out in the folder."""
    parts = list(_PART.finditer(folder))
    for index, part in enumerate(parts[:-1]):
        above = folder[: part.start()]
        if container := _CONTAINER.fullmatch(part[0]):
            yield above + container[1] if container[1] else above[:-1]
        if part[0] in _SHARED and (part[0] != "workspaces" or index):
            names = {each[0] for each in parts[index + 1 : index + 3]}
            yield from (each for each in known if re.split(r"[/\\]", each)[-1] in names)
    # `git worktree add ../shop-fix-totals fix/totals`
    endings = {form for each in branches for form in (each, each.rpartition("/")[2])}
    for part in parts[::-1]:
        for ending in sorted((each.replace("/", "-") for each in endings), key=len, reverse=True):
            if named := re.fullmatch(rf"(.+?)[._-]+{re.escape(ending)}", part[0]):
                yield folder[: part.start()] + named[1]

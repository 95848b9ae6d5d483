"""Reads commits out of a git repository without touching its work tree or its index."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.core.tasks import File
from woodshed.integrations import git

_LINK, _EXECUTABLE, _SUBMODULE = "120000", "100755", "160000"
_BLOBS_AT_ONCE = 2000


def listing(repository: Path, commit: str, paths: Sequence[str] = ()) -> dict[str, tuple[str, str]]:
    """The mode and object of each file. `.woodshed` is left out: it holds tasks' answers."""
    try:
        lines = git.run(repository, "ls-tree", "-rz", "--full-tree", commit, "--", *paths)
    except WoodshedError as error:
        raise WoodshedError(
            f"{repository} does not have commit {commit[:12]}. "
            "If this is a shallow clone, run `git fetch --unshallow`."
        ) from error
    entries = {}
    for line in filter(None, lines.decode(errors="replace").split("\0")):
        details, _, path = line.partition("\t")
        mode, _, blob = details.split()
        if mode != _SUBMODULE and ".woodshed" not in path.split("/"):
            entries[path] = mode, blob
    return entries


def files_at(repository: Path, commit: str, paths: Sequence[str] = ()) -> Iterator[File]:
    """The files as committed, or those named. Unlike `git archive`, this obeys no attribute."""
    entries = iter(listing(repository, commit, paths).items())
    while batch := list(islice(entries, _BLOBS_AT_ONCE)):
        wanted = "".join(f"{blob}\n" for _, (_, blob) in batch).encode()
        stream, at = git.run(repository, "cat-file", "--batch", given=wanted), 0
        for path, (mode, _) in batch:
            start = stream.index(b"\n", at) + 1
            size = stream[at:start].split()[-1]
            if not size.isdigit():
                raise WoodshedError(f"{repository} lacks the content of {path} at {commit[:12]}.")
            at = start + int(size) + 1
            content = stream[start : at - 1]
            yield File(
                path=path, content=content, executable=mode == _EXECUTABLE, link=mode == _LINK
            )

"""Makes the workspace that a task starts in, here or on a machine without the repository."""

import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import msgspec
import zstandard
from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.tasks import File, Seed, Task
from woodshed.integrations import git
from woodshed.integrations.tasks.repository import files_at
from woodshed.integrations.tasks.trees import write_tree

_ANONYMOUS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{
        f"GIT_{role}_{field}": value
        for role in ("AUTHOR", "COMMITTER")
        for field, value in (("NAME", "Woodshed"), ("EMAIL", ""), ("DATE", "2020-01-01T00:00Z"))
    },
}


def lay_out(seed: Seed, folder: Path) -> None:
    """Fills an empty folder. `seed.prepare` is left for the sandbox to run.

    A commit's files become the only commit of a new repository, so no object, ref, remote or
    reflog leads to what came later.
    """
    try:
        if seed.commit is None:
            write_tree(seed.files, folder)
            return
        files = chain(_committed(seed, seed.commit), seed.files)
        # Git runs outside the sandbox here, so it must not meet a task's hooks or configuration.
        write_tree((file for file in files if ".git" not in file.path.lower().split("/")), folder)
    except OSError as error:
        raise WoodshedError(f"Cannot write {error.filename}: {error.strerror}.") from error
    for arguments in (
        ("init", "--quiet", "--template=", "--initial-branch=main"),
        # One pack in place of a file for each object keeps copies of the workspace cheap.
        ("-c", "core.bigFileThreshold=0", "add", "--all", "--force"),
        ("-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message=Start"),
    ):
        git.run(folder, *arguments, given=b"", **_ANONYMOUS)


def _committed(seed: Seed, commit: str) -> Iterable[File]:
    if seed.snapshot is not None:
        return seed.snapshot
    if seed.repository is None:
        raise WoodshedError(f"The task starts at commit {commit[:12]}, but is in no repository.")
    return files_at(Path(seed.repository), commit)


def pack(task: Task) -> bytes:
    """The whole task, with its commit's files. The digest stays the same."""
    seed = task.seed
    snapshot = tuple(_committed(seed, seed.commit)) if seed.commit else None
    whole = replace(task, seed=replace(seed, repository=None, snapshot=snapshot))
    return zstandard.compress(msgspec.msgpack.encode(whole))


def unpack(packed: bytes) -> Task:
    try:
        return msgspec.msgpack.decode(zstandard.decompress(packed), type=Task)
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise WoodshedError(f"A packed task is damaged: {error}.") from error

"""Looks for an installation's text: in a checkout's files, and in what git knows of them."""

import os
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.placements import BlockLine, IgnoreLine, JsonEntry, OwnFile, Placement, Rewrite
from woodshed.integrations import git
from woodshed.integrations.files import read_state
from woodshed.loop.apply import records
from woodshed.store.installations import Installation

_MAX_BRANCHES = 200


class Presence(Enum):
    THERE = auto()
    EDITED = auto()
    MISSING = auto()


def presence(placement: Placement) -> Presence:
    """Raises for a file that cannot be read."""
    state = read_state(Path(placement.path))
    if placement.hand_edit(state) is not None:
        return Presence.EDITED
    if state.content is None or placement.add(state).content != state.content:
        return Presence.MISSING
    if isinstance(placement, Rewrite) and placement.remove(state).content == state.content:
        return Presence.EDITED  # Neither the old lines nor the new.
    return Presence.THERE


def may_be_there(placement: Placement) -> bool:
    try:
        return presence(placement) is not Presence.MISSING
    except WoodshedError:
        return True


def agents_files(installation: Installation) -> list[Placement]:
    """All that is there for the agents, and not for Woodshed or git."""
    added = installation.added
    return [e for e in added if not (records.is_record(e) or isinstance(e, IgnoreLine))]


def own_text(installation: Installation) -> list[Placement]:
    """Without a hook, which other fixes may need as well."""
    files = agents_files(installation)
    return [each for each in files if not isinstance(each, JsonEntry)] or files


def has_left_a_trace(installation: Installation) -> bool:
    record = records.file_in(installation)
    if record and Path(record.path).exists():
        return True
    # A line that an edit removed is just as absent from a branch that never had it.
    telling = [e for e in own_text(installation) if not (record and isinstance(e, Rewrite))]
    return any(map(may_be_there, telling))


def in_checkout(installation: Installation, root: Path) -> Installation:
    """The same files in another clone, or in a folder that was renamed."""
    old = installation.root
    if old is None or old == str(root):
        return installation

    def shifted(placements: Iterable[Placement]) -> tuple[Placement, ...]:
        return tuple(
            replace(each, path=str(root / Path(each.path).relative_to(old)))
            if Path(each.path).is_relative_to(old)
            else each
            for each in placements
        )

    added, removed = shifted(installation.added), shifted(installation.removed)
    return replace(installation, root=str(root), added=added, removed=removed)


def with_moved_lines(installation: Installation) -> Installation:
    """A lesson that has left its file is followed to any Markdown files that now have its tag."""
    lost = [e for e in installation.added if isinstance(e, BlockLine) and not may_be_there(e)]
    if not lost or installation.root is None:
        return installation
    root, known = Path(installation.root), {each.path for each in installation.added}
    names = _names(root, "grep", "--untracked", "-zlF", "-e", lost[0].id, "--", "*.md", "*.mdc")
    paths = dict.fromkeys((root / name).resolve() for name in names)
    lines = (replace(lost[0], path=str(path)) for path in paths if path.is_relative_to(root))
    found = [each for each in lines if each.path not in known and may_be_there(each)]
    kept = [each for each in installation.added if each not in lost]
    return replace(installation, added=(*found, *kept)) if found else installation


def was_taken_out(installation: Installation) -> bool:
    """Its record is gone, and this branch once had it."""
    record, root = records.file_in(installation), Path(installation.root or "")
    if record is None or Path(record.path).exists():
        return False
    return bool(git.output(root, "rev-list", "-1", "--full-history", "HEAD", "--", record.path))


def other_branches(installation: Installation) -> list[str]:
    """The local ones that hold it, and the stash."""
    if installation.root is None:
        return []
    root = Path(installation.root)
    options = "--format=%(HEAD)%(refname)", "--sort=-committerdate", f"--count={_MAX_BRANCHES}"
    listed = git.output(root, "for-each-ref", *options, "refs/heads", "refs/stash") or b""
    refs = [line[1:] for line in os.fsdecode(listed).splitlines() if not line.startswith("*")]
    found = set()
    for each in installation.added if refs else ():
        if isinstance(each, BlockLine | OwnFile):
            text = each.id if isinstance(each, BlockLine) else ""
            hits = _names(root, "grep", "-zlF", "-e", text, *refs, "--", each.path)
            found |= {hit.partition(":")[0] for hit in hits}
    return [ref.removeprefix("refs/").removeprefix("heads/") for ref in refs if ref in found]


def is_ignored(path: str, root: Path) -> bool:
    return git.output(root, "check-ignore", "--", path) is not None


def _names(root: Path, *arguments: str) -> list[str]:
    return list(filter(None, os.fsdecode(git.output(root, *arguments) or b"").split("\0")))

"""What the clients' renderers share about instruction files."""

import re
from pathlib import Path

from woodshed.core.components import Lesson
from woodshed.core.errors import WoodshedError
from woodshed.core.placements import BlockLine
from woodshed.core.renderers import Site

# Codex reads the first 32 KiB of AGENTS.md and drops the rest. A notebook needs room to grow.
_LONG_FILE_BYTES = 24 * 1024
_MAX_LINK_BYTES = 250
_LINK = re.compile(r"[\w./ -]+\.\w+")


def resolve(path: Path, site: Site) -> Path:
    """The file behind any links. A cloned repository cannot aim our write outside itself."""
    try:
        target = path.resolve()
    except (OSError, RuntimeError) as error:
        raise WoodshedError(f"{path} is a link that leads nowhere: {error}.") from error
    if site.root and not target.is_relative_to(site.root.resolve()):
        raise WoodshedError(
            f"{path} is a link to {target}, outside this repository, so it was left alone. "
            "Make it a file, or a link to a file in the repository."
        )
    return target


def named_by(path: Path) -> Path | None:
    """The target of a link that git has checked out as a text file, as it does on Windows."""
    if not path.is_file() or path.stat().st_size > _MAX_LINK_BYTES:
        return None
    name = path.read_bytes().decode(errors="replace")
    return path.parent / name if _LINK.fullmatch(name) and (path.parent / name).is_file() else None


def lesson_line(lesson: Lesson, path: Path, site: Site) -> BlockLine:
    target = resolve(named_by(path) or path, site)
    long = target.is_file() and target.stat().st_size > _LONG_FILE_BYTES
    return BlockLine(path=str(target), id=lesson.id, text=lesson.text, at_top=long)


def first_file(*candidates: Path) -> Path:
    """For a client that reads only the first that exists. A new one would hide the user's."""
    return next((path for path in candidates if path.is_file()), candidates[0])

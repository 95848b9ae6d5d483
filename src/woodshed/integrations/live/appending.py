"""Appends to a log that several processes write at once."""

import os
from pathlib import Path


def append_line(path: Path, line: bytes) -> None:
    """In one write, so that the lines of several processes never mix. Only the user may read it."""
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(file, line + b"\n")
    finally:
        os.close(file)

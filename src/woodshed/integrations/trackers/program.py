"""Calls a tracker's command, and turns every way in which that fails into one clear error."""

import shutil
import subprocess
from pathlib import Path
from typing import TypeVar

import msgspec

from woodshed.core.errors import WoodshedError
from woodshed.core.text import one_line

T = TypeVar("T")

_TIMEOUT_SECONDS = 60


def ask(root: Path, argv: list[str], reply: type[T], how_to_get: str, given: str = "") -> T:
    """No shell is involved, and long text goes by standard input."""
    name = f"`{' '.join(argv[:2])}`"
    if (program := shutil.which(argv[0])) is None:
        raise WoodshedError(f"`{argv[0]}` is not on the PATH. {how_to_get}")
    try:
        done = subprocess.run(
            [program, *argv[1:]],
            cwd=root,
            input=given.encode(),
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise WoodshedError(f"{name} gave no answer in {_TIMEOUT_SECONDS} seconds.") from error
    except OSError as error:
        raise WoodshedError(f"{name} did not start: {error.strerror}.") from error
    if done.returncode:
        said = one_line((done.stderr or done.stdout).decode(errors="replace"), 400)
        raise WoodshedError(f"{name} failed with status {done.returncode}: {said or 'no message'}")
    try:
        return msgspec.json.decode(done.stdout, type=reply)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        said = one_line(done.stdout[:200].decode(errors="replace"))
        raise WoodshedError(f"{name} answered with something unexpected: {said!r}.") from error

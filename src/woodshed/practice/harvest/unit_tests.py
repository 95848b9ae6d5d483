"""Rust keeps unit tests in the file that they test. This lets a check bring only the tests."""

import re
import shlex
from collections.abc import Mapping

from woodshed.core.tasks import BORROWED, TESTS_FOLDER

_START = re.compile(r"(?m)^#\[cfg\(test\)\]")
_LAST_MODULE = re.compile(r"#\[cfg\(test\)\]\s+mod \w+ \{\s*\n(?:(?:[ \t].*|\r?)\n)*\}\s*")
_FROM_THERE = shlex.quote(r"/^#\[cfg(test)\]/,$")


def parts_of(source: str) -> tuple[str, str]:
    """The code, and the module of tests that ends the file, if one does."""
    start = _START.search(source)
    if start and _LAST_MODULE.fullmatch(source, start.start()):
        return source[: start.start()], source[start.start() :]
    return source, ""


def changed_in(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """By path, the tests that a commit changed. A new file is left out: any name would do."""
    changed = {}
    for path in (each for each in after if each.endswith(".rs") and each in before):
        (old_code, old), (_, new) = parts_of(before[path]), parts_of(after[path])
        if new and new != old and not _START.search(old_code):
            changed[path] = new
    return changed


def grafting(path: str) -> str:
    """A command that puts the commit's tests in place of whichever the file has."""
    own, theirs = shlex.quote(f"./{path}"), shlex.quote(f"{TESTS_FOLDER}/{BORROWED}{path}")
    tests = f"{{ echo; sed -n {_FROM_THERE}p {theirs}; }}"
    return f"sed -i {_FROM_THERE}d {own} && {tests} >>{own} || exit 1"

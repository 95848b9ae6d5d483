"""Finds the implementations of a protocol. Ours register the same way as anyone else's."""

import logging
from functools import cache
from importlib import metadata
from typing import Any

from woodshed.core.errors import UsageError

_log = logging.getLogger(__name__)


@cache
def _entry_points() -> Any:
    return metadata.entry_points()


def names(group: str) -> list[str]:
    return sorted(_entry_points().select(group=f"woodshed.{group}").names)


def versions(group: str) -> list[tuple[str, str]]:
    """Each name with the version of its package, without importing any."""
    entries = _entry_points().select(group=f"woodshed.{group}")
    known = {package: package.version for package in {entry.dist for entry in entries}}
    return sorted((entry.name, known[entry.dist]) for entry in entries)


def factory(group: str, name: str) -> Any:
    """What one entry point names, without importing the others."""
    for entry in _entry_points().select(group=f"woodshed.{group}", name=name):
        return entry.load()
    raise UsageError(f"{name!r} is none of the {group}: {', '.join(names(group))}.")


def load_all(group: str) -> list[Any]:
    """One instance of each. A plugin that fails to load is reported, and the others go on."""
    loaded = []
    for name in names(group):
        try:
            loaded.append(factory(group, name)())
        except Exception as error:
            _log.warning("The plugin %s in woodshed.%s did not load: %r", name, group, error)
    return loaded

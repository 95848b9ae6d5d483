"""Lists every table. Backups, pruning and cleaning use it, so a new table needs no other entry."""

import pkgutil
from importlib import import_module
from importlib.util import find_spec

from sqlalchemy import Table

from woodshed.store.schema import metadata


def tables() -> list[Table]:
    """Those declared in this package, and in each feature's `tables` module or package."""
    _import_all("woodshed.store")
    for feature in _modules_in("woodshed.features"):
        if find_spec(f"{feature}.tables"):
            _import_all(f"{feature}.tables")
    return metadata.sorted_tables


def _import_all(package: str) -> None:
    for name in _modules_in(package):
        import_module(name)


def _modules_in(package: str) -> list[str]:
    folders = getattr(import_module(package), "__path__", [])
    return [each.name for each in pkgutil.iter_modules(folders, f"{package}.")]

"""Reads a repository's own causes of failure."""

from pathlib import Path

from woodshed.core.causes.catalogue import Cause, CauseFile, fault_in
from woodshed.core.errors import WoodshedError
from woodshed.integrations.documents import load_toml

FILE = Path(".woodshed/causes.toml")
MAX_CAUSES = 500


def load_causes(root: Path) -> tuple[Cause, ...]:
    """Each is tested on its own example."""
    path = root / FILE
    causes = load_toml(path, CauseFile).cause if path.exists() else ()
    if len(causes) > MAX_CAUSES:
        raise WoodshedError(f"{path} has {len(causes):,} causes, and the limit is {MAX_CAUSES}.")
    for place, cause in enumerate(causes):
        if any(each.name == cause.name for each in causes[:place]):
            raise WoodshedError(f"{path}: two causes are named {cause.name}.")
        if fault := fault_in(cause):
            raise WoodshedError(f"{path}: in the cause {cause.name}, {fault}.")
    return causes

"""Keeps earlier import paths working, for modules whose types the public API takes or returns."""

import sys
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "core.interactions": "features.recipes.interactions",
    "core.jams": "features.jams.records",
    "core.jobs": "features.jobs.records",
    "core.recipe_runs": "features.recipes.records",
    "core.requests": "features.practice_requests.records",
    "core.tokens": "features.tokens.records",
    "core.tools": "features.tools.records",
    "core.triggers": "features.jobs.trigger_format",
    "core.unlocks": "features.capsules.unlocks",
    "integrations.agents.nodes": "integrations.nodes",
    "jam.files": "features.jams.files",
    "loop.diagnose.filing": "features.filing.issues",
    "recipes.format": "features.recipes.format",
    "recipes.rehearsal": "features.recipes.state",
    "workspace.autonomy": "features.trials.autonomy",
    "workspace.capsules": "features.capsules.api",
    "workspace.context": "context.context",
    "workspace.examples": "features.recipes.examples",
    "workspace.graph": "features.graph.api",
    "workspace.jams.api": "features.jams.api",
    "workspace.jobs.api": "features.jobs.api",
    "workspace.practice_requests": "features.practice_requests.api",
    "workspace.profiles": "features.profiles.api",
    "workspace.recipes": "features.recipes.api",
    "workspace.recording": "loop.observe.recording",
    "workspace.root_causes": "features.graph.root_causes",
    "workspace.tokens": "features.tokens.api",
    "workspace.toolmaking": "features.tools.making",
    "workspace.tools": "features.tools.api",
}


class _Alias(Loader):
    def exec_module(self, module: ModuleType) -> None:
        new = MOVED[module.__name__.removeprefix("woodshed.")]
        sys.modules[module.__name__] = import_module(f"woodshed.{new}")


def spec_for(name: str) -> ModuleSpec | None:
    """For a module that has moved, or a package that is gone and held one."""
    old = name.removeprefix("woodshed.")
    if old in MOVED:
        return ModuleSpec(name, _Alias())
    is_package = any(each.startswith(f"{old}.") for each in MOVED)
    return ModuleSpec(name, None, is_package=True) if is_package else None

"""Woodshed makes coding agents stop repeating their mistakes.

The names here are the public API. Each loads on first use, so that importing the package, as the
hook does on every tool call, costs next to nothing.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

    from woodshed.core.errors import WoodshedError
    from woodshed.core.fix_forms import FixForm
    from woodshed.core.statistics.comparison import compare
    from woodshed.core.statistics.sequential import Verdict
    from woodshed.features.trials.terms import Terms
    from woodshed.workspace.workspace import Workspace

__version__ = "0.1.0"
__all__ = ["FixForm", "Terms", "Verdict", "WoodshedError", "Workspace", "__version__", "compare"]

_HOMES = {
    "FixForm": "woodshed.core.fix_forms",
    "Terms": "woodshed.features.trials.terms",
    "Verdict": "woodshed.core.statistics.sequential",
    "WoodshedError": "woodshed.core.errors",
    "Workspace": "woodshed.workspace.workspace",
    "compare": "woodshed.core.statistics.comparison",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'woodshed' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)


class _MovedModules:
    """Last in line, so it is asked only for a module that would otherwise not be found."""

    def find_spec(self, name: str, *_: object, **__: object) -> "ModuleSpec | None":
        if not name.startswith("woodshed."):
            return None
        from woodshed.moved import spec_for

        return spec_for(name)


sys.meta_path.append(_MovedModules())

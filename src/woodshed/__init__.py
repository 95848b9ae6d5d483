"""Woodshed makes coding agents stop repeating their mistakes.

The names here are the public API. Each loads on first use, so that importing the package, as the
hook does on every tool call, costs next to nothing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from woodshed.core.errors import WoodshedError
    from woodshed.workspace.workspace import Workspace

__version__ = "0.1.0"
__all__ = ["WoodshedError", "Workspace", "__version__"]

_HOMES = {
    "WoodshedError": "woodshed.core.errors",
    "Workspace": "woodshed.workspace.workspace",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'woodshed' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)

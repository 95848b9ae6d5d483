"""The things that an agent can be taught, one module for each kind."""

from functools import reduce
from importlib import import_module
from operator import or_
from typing import TYPE_CHECKING

from woodshed.core.components.adapter import Adapter
from woodshed.core.components.base import BaseComponent, ComponentKind
from woodshed.core.components.capsule import Capsule
from woodshed.core.components.check import Check
from woodshed.core.components.edit import Edit
from woodshed.core.components.example import Example
from woodshed.core.components.guard import Guard
from woodshed.core.components.hint import Hint
from woodshed.core.components.lesson import Lesson
from woodshed.core.components.plan import Plan
from woodshed.core.components.request import Request
from woodshed.core.components.setting import Setting
from woodshed.core.components.tool import Tool

if TYPE_CHECKING:
    Component = BaseComponent
else:
    # Decoding needs the union of all kinds. Each is defined in the module of its name.
    for _kind in ComponentKind:
        import_module(f"{__name__}.{_kind}")
    Component = reduce(or_, BaseComponent.__subclasses__())

__all__ = [
    "Adapter",
    "Capsule",
    "Check",
    "Component",
    "ComponentKind",
    "Edit",
    "Example",
    "Guard",
    "Hint",
    "Lesson",
    "Plan",
    "Request",
    "Setting",
    "Tool",
]

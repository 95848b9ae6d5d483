"""The things that an agent can be taught, one module for each kind."""

from woodshed.core.components.base import ComponentKind
from woodshed.core.components.lesson import Lesson
from woodshed.core.components.plan import Plan

Component = Lesson | Plan

__all__ = ["Component", "ComponentKind", "Lesson", "Plan"]

"""What every kind of component has."""

from abc import abstractmethod
from enum import StrEnum
from typing import ClassVar

from woodshed.core.needs import Need
from woodshed.core.records import Record


class ComponentKind(StrEnum):
    LESSON = "lesson"
    GUARD = "guard"
    HINT = "hint"
    CHECK = "check"
    EDIT = "edit"
    EXAMPLE = "example"
    PLAN = "plan"
    CAPSULE = "capsule"
    TOOL = "tool"
    ADAPTER = "adapter"
    SETTING = "setting"
    REQUEST = "request"


class BaseComponent(Record, frozen=True, kw_only=True, tag_field="kind"):
    """A subclass is tagged with its kind, and stands in the module of that name."""

    shared: ClassVar[bool] = False
    """Its record is committed, so every clone has it. Never for code or rights."""

    id: str
    """Stays the same when the component is revised."""
    agents: tuple[str, ...] = ()
    """The clients that get it. Empty means all."""

    @property
    def kind(self) -> ComponentKind:
        return ComponentKind(str(self.__struct_config__.tag))

    @abstractmethod
    def describe(self) -> str:
        """The text that reviewers read and diffs compare."""

    def needs(self) -> tuple[Need, ...]:
        """What to install for it. A lesson has none, since each renderer places lessons itself."""
        return ()

"""What every kind of component has."""

from enum import StrEnum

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
    """A subclass is tagged with its kind and has `describe()`: the text that diffs compare."""

    id: str
    """Stays the same when the component is revised."""
    agents: tuple[str, ...] = ()
    """The clients that get it. Empty means all."""

    @property
    def kind(self) -> ComponentKind:
        return ComponentKind(str(self.__struct_config__.tag))

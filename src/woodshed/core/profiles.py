"""All that one agent has been taught, and exact changes to it."""

import difflib
from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from woodshed.core.components import Component, ComponentKind, Lesson
from woodshed.core.digests import digest_of
from woodshed.core.records import Record

PERSONAL = "personal"
"""The profile for what holds on one person's machine. A project's profile has its name."""


class Change(Record, frozen=True, kw_only=True):
    """Adds, removes or, with both, replaces one component."""

    add: Component | None = None
    remove: Component | None = None

    @property
    def component(self) -> Component:
        component = self.add or self.remove
        if component is None:
            raise ValueError("A change adds or removes something.")
        return component

    @property
    def kind(self) -> ComponentKind:
        return self.component.kind

    def inverse(self) -> "Change":
        return Change(add=self.remove, remove=self.add)


class Profile(Record, frozen=True, kw_only=True):
    """One immutable version. Version 0 is the empty profile that every name starts from."""

    name: str
    version: int = 0
    agent: str | None = None
    """Who plays it in practice. A project's profile serves every client and names none."""
    model: str | None = None
    command: str | None = None
    """The shell command of the agent `command`."""
    components: tuple[Component, ...] = ()
    created_at: datetime | None = None
    proposal: str | None = None
    reason: str | None = None

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        return tuple(each for each in self.components if isinstance(each, Lesson))

    @property
    def digest(self) -> str:
        return digest_of(self.command or self.agent, self.model, self.components)

    def changed(self, change: Change) -> "Profile":
        """The next version."""
        gone = {each.id for each in (change.add, change.remove) if each}
        kept = tuple(each for each in self.components if each.id not in gone)
        components = (*kept, change.add) if change.add else kept
        return replace(self, version=self.version + 1, components=components)


def diff(before: Iterable[Component], after: Iterable[Component], labels: tuple[str, str]) -> str:
    def lines(components: Iterable[Component]) -> list[str]:
        return [line for each in components for line in each.describe().split("\n")]

    return "\n".join(difflib.unified_diff(lines(before), lines(after), *labels, lineterm=""))

"""A hint: a known error and its cure, given once, right after a call fails with it."""

from typing import ClassVar

from woodshed.core.components.base import BaseComponent
from woodshed.core.guards import OPEN, shape_of
from woodshed.core.needs import DataFile, Hook, Moment, Need
from woodshed.core.text import code, one_line

_WHOLE = 2000


class Hint(BaseComponent, frozen=True, kw_only=True, tag="hint"):
    shared: ClassVar[bool] = True

    error: str
    """Part of one line of output, in which `…` stands for any text and `<n>` for a number."""
    text: str
    """The cure: one line, addressed to the agent."""
    commands: tuple[str, ...] = ()
    """Only after one of these, with any further arguments. Empty is any shell command."""

    def describe(self) -> str:
        subject = " or ".join(code(each, _WHOLE) for each in self.commands) or "a command"
        return (
            f"When {subject} fails with {code(self.error, _WHOLE)}, "
            f"tell the agent once: {one_line(self.text)}"
        )

    def needs(self) -> tuple[Need, ...]:
        shapes = [[*shape_of(each), OPEN] for each in self.commands]
        fields = {"error": self.error, "text": one_line(self.text), "words": shapes}
        return (
            DataFile.of_fields(f"hints/{self.id}.json", fields | {"agents": self.agents}),
            Hook(moment=Moment.AFTER_SHELL, job="hint"),
        )

"""A lesson: one short rule in the agent's instruction file."""

from typing import ClassVar

from woodshed.core.components.base import BaseComponent


class Lesson(BaseComponent, frozen=True, kw_only=True, tag="lesson"):
    shared: ClassVar[bool] = True

    text: str
    file: str | None = None
    """A Markdown file that a person chose, from the repository's root. Else each client's own."""

    def describe(self) -> str:
        return self.text

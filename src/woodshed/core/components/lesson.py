"""A lesson: one short rule in the agent's instruction file."""

from woodshed.core.components.base import BaseComponent


class Lesson(BaseComponent, frozen=True, kw_only=True, tag="lesson"):
    text: str

    def describe(self) -> str:
        return self.text

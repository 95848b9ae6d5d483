"""An edit: a change to lines that a person wrote in an instruction file."""

from typing import ClassVar

from woodshed.core.components.base import BaseComponent
from woodshed.core.needs import ChangedLines, Need
from woodshed.core.text import printable


class Edit(BaseComponent, frozen=True, kw_only=True, tag="edit"):
    shared: ClassVar[bool] = True

    path: str
    """Of a Markdown file, from the repository's root, with `/`."""
    old: str
    """One or more whole lines, joined by a line feed. They stand in the file exactly once."""
    new: str = ""
    """What takes their place. Empty removes them."""

    def describe(self) -> str:
        """As a diff of the file."""
        lines = [f"--- {self.path}", f"+++ {self.path}"]
        lines += [f"-{line}" for line in self.old.split("\n")]
        lines += [f"+{line}" for line in self.new.split("\n") if self.new]
        return printable("\n".join(lines))

    def needs(self) -> tuple[Need, ...]:
        return (ChangedLines(path=self.path, old=self.old, new=self.new),)

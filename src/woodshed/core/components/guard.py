"""A guard: stops a command that is known to fail, and tells the agent what works."""

import json
from typing import ClassVar

from woodshed.core.components.base import BaseComponent
from woodshed.core.guards import advice, shape_of
from woodshed.core.needs import DataFile, Hook, Moment, Need
from woodshed.core.text import code, one_line


class Guard(BaseComponent, frozen=True, kw_only=True, tag="guard"):
    shared: ClassVar[bool] = True

    avoid: str
    """A command in which `…` stands for any words and `<n>` for a number."""
    use: str
    error: str
    """The line that `avoid` fails with."""
    folders: tuple[str, ...] = ()
    """From the repository's root. It holds in the packages that these lie in, or else in all."""
    text: str = ""
    """More for the agent to read, in a person's words."""

    def describe(self) -> str:
        where = f" in {' or '.join(map(code, self.folders))}" if set(self.folders) - {"."} else ""
        instead = f", and tell the agent to run {code(self.use)}" if self.use else ""
        said = f"Stop {code(self.avoid)}{where} before it runs{instead}. {one_line(self.text)}"
        return said.rstrip()

    @property
    def shapes(self) -> tuple[list[str], list[str]]:
        """What it stops, and what it lets through all the same: the advice it gives."""
        avoid, use = shape_of(self.avoid), shape_of(self.use)
        # Advice that only drops a word, as `make …` for `make -j …`, covers the bad command too.
        return avoid, use if set(use) - set(avoid) else []

    def needs(self) -> tuple[Need, ...]:
        words, unless = self.shapes
        table = {"avoid": self.avoid, "use": self.use, "error": self.error}
        fields = table | {"words": words, "unless": unless, "agents": self.agents}
        if self.folders:
            fields["folders"] = self.folders
        if self.text:
            fields["advice"] = f"{advice(self.avoid, self.use, self.error)}\n{one_line(self.text)}"
        lines = (f'  "{k}": {json.dumps(v, ensure_ascii=False)}' for k, v in fields.items())
        return (
            DataFile(name=f"guards/{self.id}.json", text="{\n" + ",\n".join(lines) + "\n}\n"),
            Hook(moment=Moment.BEFORE_SHELL, job="guard"),
        )

"""An example: requests with solutions that worked, shown when a similar request comes."""

import json
from typing import ClassVar

from woodshed.core.components.base import BaseComponent
from woodshed.core.needs import DataFile, Hook, Moment, Need
from woodshed.core.records import Record
from woodshed.core.text import code, one_line


class Solved(Record, frozen=True, kw_only=True):
    request: str
    solution: str
    """What to type in a shell."""


class Example(BaseComponent, frozen=True, kw_only=True, tag="example"):
    shared: ClassVar[bool] = True

    solved: tuple[Solved, ...]
    """One, or a few that make one point. Each is retrieved alone, and they are proved together."""

    def describe(self) -> str:
        return "\n".join(
            f"{one_line(each.request)} → {_shown(each.solution)}" for each in self.solved
        )

    def needs(self) -> tuple[Need, ...]:
        files = (
            DataFile(name=f"examples/{self.id}-{number}.json", text=self._file(each))
            for number, each in enumerate(self.solved, 1)
        )
        return (*files, Hook(moment=Moment.PROMPT, job="examples"))

    def _file(self, solved: Solved) -> str:
        fields = {"request": solved.request, "solution": solved.solution, "agents": self.agents}
        return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"


def _shown(solution: str) -> str:
    """Whole, since a reviewer approves what they see."""
    return "\n    ".join(code(line, len(line) + 1) for line in solution.split("\n"))

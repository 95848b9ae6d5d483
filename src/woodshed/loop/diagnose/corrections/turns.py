"""A user's message, and the parts of the run on either side of it."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass

from woodshed.core.events import Actor, Message, ModelCall, ToolCall
from woodshed.loop.diagnose.friction.trace import Step, Trace, from_folder

HANDOVER = re.compile(r"\b(?:git (?:commit|push)|(?:gh pr|glab mr) (?:create|merge))\b")
"""A command with which work leaves the agent's hands."""


@dataclass(frozen=True)
class Turn:
    """The message is at `index`, between the one before at `start` and the next at `end`."""

    trace: Trace
    folder: str | None
    handed_over: list[tuple[int, str]]
    message: Message
    start: int
    index: int
    end: int

    @property
    def follows_a_reply(self) -> bool:
        """The agent had finished, and said so."""
        for index in range(self.index - 1, self.start, -1):
            event = self.trace.events[index]
            if isinstance(event, ToolCall | Message) and event.actor is Actor.AGENT:
                return isinstance(event, Message)
        return False

    def steps(self, start: int, end: int) -> list[Step]:
        doing = self.trace.doing
        first, last = (bisect(doing, at, key=lambda step: step.index) for at in (start, end))
        return doing[first:last]

    def edits(self, start: int, end: int) -> list[tuple[int, ToolCall]]:
        edits = self.trace.edits
        first, last = (bisect(edits, at, key=lambda edit: edit[0]) for at in (start, end))
        return edits[first:last]

    def edited(self, start: int, end: int) -> list[str]:
        """From the folder of the run, where they lie in it."""
        paths = (path for _, call in self.edits(start, end) for path in call.paths)
        return list(dict.fromkeys(from_folder(path, self.folder) for path in paths))

    def handovers(self, start: int, end: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(how for index, how in self.handed_over if start < index <= end))

    def hand_back(self) -> ModelCall | None:
        """The response that ended the turn before."""
        before = (self.trace.events[at] for at in range(self.index - 1, self.start, -1))
        return next((each for each in before if isinstance(each, ModelCall)), None)


def turns_of(trace: Trace, folder: str | None) -> Iterator[Turn]:
    done = (step for step in trace.doing if trace.said and not step.call.failed)
    handed_over = [(e.index, how) for e in done for how in HANDOVER.findall(e.call.command or "")]
    bounds = [-1, *(index for index, _ in trace.said), len(trace.events)]
    for place, (index, message) in enumerate(trace.said):
        yield Turn(trace, folder, handed_over, message, bounds[place], index, bounds[place + 2])

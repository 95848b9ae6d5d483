"""Runs as a reader sees them: numbered steps, each with one text to search and to quote."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from woodshed.core.errors import NotFoundError
from woodshed.core.events import Action, Actor, Event, Message, Note, ToolCall
from woodshed.core.runs import Run
from woodshed.core.text import one_line
from woodshed.loop.diagnose.attempts import Attempt, attempts_of
from woodshed.store import events as stored_events
from woodshed.store.database import Store

Who = Literal["user", "agent", "call", "system"]

_SHORTEST_ID = 4
_KEPT_EVENTS = 150_000
_OWN_CALL = re.compile(r"\bwoodshed deep\b|read_history\b")
_EDITED_TEXT = {"content", "old_string", "new_string", "edits", "patch", "oldString", "newString"}


@dataclass
class Step:
    number: int
    who: Who
    event: Event
    index: int
    """Of its event in the run."""
    folder: str | None
    attempt: Attempt | None = None
    interrupts: bool = False
    """The user stopped the agent, or turned down a call, to say this."""

    @property
    def call(self) -> ToolCall | None:
        return self.attempt.call if self.attempt else None

    @cached_property
    def text(self) -> str:
        """What was said, the command, or another tool's name and arguments."""
        if self.call is None:
            return self.plain(self.event.text if isinstance(self.event, Message) else "")
        return self.plain(self.call.command or _described(self.call))

    @cached_property
    def output(self) -> str:
        return self.plain(self.call.output or "") if self.call else ""

    @property
    def failed(self) -> bool:
        """Also behind exit status 0, as before `| tail`."""
        return self.attempt is not None and self.attempt.failure is not None

    @property
    def only_looks(self) -> bool:
        """It only showed the agent something, such as a file or a page."""
        if self.attempt is None or self.attempt.call.failed:
            return False
        if not self.attempt.call.command:
            return self.attempt.call.action is not Action.EDIT
        commands = self.attempt.commands
        fetching = ("curl", "wget")
        return not self.failed and all(each.looks or each.program in fetching for each in commands)

    def plain(self, text: str) -> str:
        """Without the checkout's own path, which differs between people and worktrees."""
        if not self.folder or len(self.folder) < 2 or self.folder not in text:
            return text
        text = text.replace(f"{self.folder}/", "./")
        return re.sub(rf"{re.escape(self.folder)}(?![\w.-])", ".", text)


@dataclass
class Story:
    run: Run
    events: Sequence[Event]
    name: str = ""
    """As much of the run's id as tells it from the others."""

    @cached_property
    def steps(self) -> list[Step]:
        calls: dict[int, list[Attempt]] = {}
        for attempt in attempts_of(self.events):
            calls.setdefault(attempt.index, []).append(attempt)
        steps: list[Step] = []
        folder, stopped = self.run.folder, False
        for index, event in enumerate(self.events):
            if isinstance(event, Note) and event.topic == "interruption":
                stopped = True
            elif isinstance(event, Message) and event.text.strip():
                who = _speaker(event, self.run)
                interrupts = who == "user" and (stopped or event.about is not None)
                steps.append(Step(len(steps) + 1, who, event, index, folder, None, interrupts))
                stopped = stopped and who != "user"
            for attempt in calls.get(index, ()):
                # An earlier pass quotes the history, and would count each thing again.
                if not _OWN_CALL.search(f"{attempt.call.tool} {attempt.call.command}"):
                    steps.append(Step(len(steps) + 1, "call", event, index, folder, attempt))
                    stopped = attempt.call.rejected
        return steps

    def address(self, step: Step) -> str:
        return f"{self.name}.{step.number}"


class Stories:
    """A project's runs, oldest first. As many as fit stay in memory, for the next operation."""

    def __init__(self, store: Store, newest_first: Sequence[Run]) -> None:
        self._store = store
        self.runs = newest_first[::-1]
        self.roots = {run.root for run in self.runs}
        self._kept: dict[str, Story] = {}
        self._room = _KEPT_EVENTS
        self._length = _SHORTEST_ID
        while len({run.id[: self._length] for run in self.runs}) < len(self.runs):
            self._length += 1

    def __iter__(self) -> Iterator[Story]:
        return map(self.of, self.runs)

    def name(self, run_id: str) -> str:
        return run_id[: self._length]

    def of(self, run: Run) -> Story:
        if story := self._kept.get(run.id):
            return story
        with self._store.read() as db:
            story = Story(run, list(stored_events.of_run(db, run.id)), self.name(run.id))
        if len(story.events) <= self._room:
            self._kept[run.id] = story
            self._room -= len(story.events)
        return story

    def named(self, name: str) -> Story:
        name = name.strip().lower()
        found = [run for run in self.runs if name and run.id.startswith(name)]
        if len(found) != 1:
            raise NotFoundError(f"No one run of this project has the id {one_line(name, 40)!r}.")
        return self.of(found[0])

    def at(self, address: str) -> tuple[Story, Step]:
        name, _, number = address.strip().partition(".")
        if not re.fullmatch("[0-9]{1,9}", number):
            raise NotFoundError(f"{one_line(address, 40)!r} is no step. Write RUN.STEP: `3fa9.12`.")
        story = self.named(name)
        if not 1 <= int(number) <= len(story.steps):
            raise NotFoundError(f"Run {story.name} has the steps 1 to {len(story.steps)}.")
        return story, story.steps[int(number) - 1]


def _speaker(message: Message, run: Run) -> Who:
    if message.actor is Actor.AGENT:
        return "agent"
    # A subagent's prompt is written by the agent that started it.
    return "user" if message.actor is Actor.USER and not run.parent else "system"


def _described(call: ToolCall) -> str:
    given = [
        f"{name}={one_line(str(value), 200)}"
        for name, value in call.arguments.items()
        if value and value not in call.paths and name not in _EDITED_TEXT
    ]
    return " ".join((call.tool, *call.paths, *given))

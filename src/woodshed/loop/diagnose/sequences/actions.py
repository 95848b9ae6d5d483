"""A run as the requests in it, each with the normalised actions that answered it."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from woodshed.core.events import Action, Actor, Event, Message, ModelCall, Status, ToolCall
from woodshed.core.findings import Cost
from woodshed.core.plans.statements import Statement, Words, statements
from woodshed.loop.diagnose.failures.causes import relative_path

EDIT = "edit"
SHIP = "ship"
SHIPPING = re.compile(r"git (?:commit|tag|push)|gh release create")
"""Commands that send work on its way. They are steps of a release, and of nothing else."""


class Deed(NamedTuple):
    """A statement that ran. Without one, an edit, or a line that ships the work."""

    call: ToolCall
    name: str | None = EDIT
    statement: Statement | None = None

    def words(self, root: str | None) -> Words:
        """As it would be run from the top of any checkout."""
        if self.statement is None:
            return ()
        words, folder = self.statement.words, self.statement.folder
        if root and len(root) > 1:
            words = tuple(word.replace(f"{root}/", "./") for word in words)
        if not folder and self.call.folder in (None, root):
            return words
        folder = posixpath.normpath(posixpath.join(self.call.folder or root or ".", folder or "."))
        folder = relative_path(folder, root)
        return words if folder == "." else ("cd", shlex.quote(folder), "&&", *words)


@dataclass
class Request:
    text: str = ""
    deeds: list[Deed] = field(default_factory=list)
    calls: int = 0
    responses: list[ModelCall] = field(default_factory=list)

    @property
    def cost(self) -> Cost:
        first, last = self.deeds[0].call.at, self.deeds[-1].call.at
        return Cost(
            calls=self.calls,
            tokens=sum(each.usage.fresh_tokens for each in self.responses) or None,
            seconds=(last - first).total_seconds() if first and last else None,
        )


_latest: tuple[tuple[Event, Event, int], list[Request]] | None = None


def requests_of(events: Sequence[Event]) -> list[Request]:
    """Two detectors ask about each run in turn, so the latest answer is kept."""
    global _latest
    if not events:
        return []
    key, latest = (events[0], events[-1], len(events)), _latest
    if latest is None or latest[0][0] is not key[0] or latest[0] != key:
        latest = _latest = key, list(_requests(events))
    return latest[1]


def _requests(events: Sequence[Event]) -> Iterator[Request]:
    request = Request()
    edit, success, user = Action.EDIT, Status.SUCCESS, Actor.USER
    for event in events:
        if type(event) is ModelCall:
            request.responses.append(event)
        elif type(event) is ToolCall:
            request.calls += 1
            for call in event.parts or (event,):
                if call.action is edit:
                    if call.status is success:
                        request.deeds.append(Deed(call))
                elif call.command and call.status and not call.running:
                    for each in statements(call.command):
                        if call.status is success or not call.rejected:
                            request.deeds.append(
                                Deed(call, EDIT if each.edits else each.name, each)
                            )
                    if SHIPPING.search(call.command):
                        request.deeds.append(Deed(call, SHIP))
        elif type(event) is Message and event.actor is user:
            if request.deeds:
                yield request
            request = Request(event.text)
    if request.deeds:
        yield request

"""The short record of a run that rules are judged by. It does not depend on what the rules are."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property, lru_cache

import msgspec

from woodshed.core.checks import purpose_of
from woodshed.core.events import Action, Actor, Event, Message, ModelCall, ToolCall
from woodshed.core.findings import Cost, Occurrence
from woodshed.core.instructions.commands import plain
from woodshed.core.runs import Run
from woodshed.core.shell import Command
from woodshed.core.signatures import ErrorType
from woodshed.core.text import one_line
from woodshed.loop.diagnose.attempts import Attempt, attempts_of
from woodshed.loop.diagnose.costs import Meter

CAUSE = ("work",)
_E = ErrorType
_CANNOT_START = (_E.COMMAND_NOT_FOUND, _E.UNKNOWN_TASK, _E.BAD_OPTION, _E.MISSING_PATH)
_WORKTREE = re.compile(r"^\.(?:\w+/)?worktrees/[^/]+/?")
_MAX_WORDS = 16
_MAX_WORD_CHARS = 100
_TELL_NOTHING = ("cd", "echo", "printf", "true", "sleep")


class Kind(StrEnum):
    COMMAND = "c"
    EDIT = "e"
    READ = "r"
    SKILL = "s"


class Step(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    kind: Kind
    event: str
    seconds: float
    """Since the epoch."""
    words: tuple[str, ...]
    """Of a command; or else one path from the run's folder, or one skill's name."""
    folder: str | None = ""
    """From the run's own. None is outside it."""
    worked: bool | None = True
    """None for a command that may not have been reached."""
    purpose: str | None = None
    error: str | None = None
    """Why it could not start, or why the file could not be read."""
    cost: Cost | None = None
    typed: str | None = None
    """The command, where `words` spell it another way."""
    run: str = ""

    @property
    def at(self) -> datetime | None:
        return datetime.fromtimestamp(self.seconds, UTC) if self.seconds else None


class _Piece(msgspec.Struct):
    steps: list[Step]
    requests: list[tuple[str | None, int, int, int]]
    """By model: how many sent the instructions plain, to the cache, and from it."""
    finished: bool


@dataclass
class Work:
    """A run with its subagents."""

    run: Run
    steps: list[Step] = field(default_factory=list)
    requests: list[tuple[str | None, int, int, int]] = field(default_factory=list)
    finished: bool = False
    """The agent had the last word."""

    @cached_property
    def commands(self) -> list[Step]:
        return [each for each in self.steps if each.kind is Kind.COMMAND]

    @cached_property
    def by_program(self) -> dict[str, list[Step]]:
        found = defaultdict(list)
        for each in self.commands:
            found[each.words[0]].append(each)
        return dict(found)

    @cached_property
    def files(self) -> list[Step]:
        """Those in its own folder that it read or edited."""
        kinds = (Kind.EDIT, Kind.READ)
        return [each for each in self.steps if each.kind in kinds and each.folder is not None]

    @cached_property
    def opened(self) -> dict[tuple[Kind, str], Step]:
        """The first step for each skill and file."""
        steps = (each for each in reversed(self.steps) if each.kind is not Kind.COMMAND)
        return {(each.kind, each.words[0]): each for each in steps}

    @cached_property
    def errors(self) -> list[Step]:
        return [each for each in self.steps if each.error]

    @cached_property
    def jobs(self) -> set[str]:
        """The words and purposes of its commands."""
        names = {word for each in self.commands for word in each.words[:6] if " " not in word}
        purposes = {each.purpose for each in self.commands if each.purpose}
        return purposes | set(re.split(r"[\s:_./-]", " ".join(names)))


def record(run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
    meter, seen = Meter(events), set()
    steps = []
    for attempt in attempts_of(events):
        for step in _steps(run, attempt, meter):
            looking = step.kind is Kind.READ or step.purpose == "look"
            if not looking or step.error or step.words not in seen:
                steps.append(step)
            if looking:
                seen.add(step.words)
    last = next((e for e in reversed(events) if isinstance(e, Message | ToolCall)), None)
    finished = isinstance(last, Message) and last.actor is Actor.AGENT
    if last:
        # As text, so that only the runs that are judged get decoded.
        details = {"work": msgspec.json.encode(_Piece(steps, _requests(events), finished)).decode()}
        first = events[0]
        yield Occurrence(
            cause=CAUSE,
            run=run.id,
            event=first.id,
            at=first.at,
            action="",
            result="",
            details=details,
        )


def works_of(
    occurrences: Iterable[Occurrence], runs: Sequence[Run], latest: int | None = None
) -> list[Work]:
    """Oldest first. Without a time, nobody can tell which text a run had."""
    by_id = {run.id: run for run in runs}
    roots = [run for run in runs if run.parent is None and run.started_at]
    roots.sort(key=lambda run: run.started_at or 0)
    works = {run.id: Work(run) for run in roots[-(latest or 0) :]}
    for each in occurrences:
        if each.run in by_id and (work := works.get(by_id[each.run].root)):
            piece = msgspec.json.decode(each.details["work"], type=_Piece)
            for step in piece.steps:
                step.run = each.run
            work.steps += piece.steps
            if each.run == work.run.id:
                work.requests += piece.requests
                work.finished = piece.finished
    for work in works.values():
        work.steps.sort(key=lambda step: step.seconds)
    return list(works.values())


def _steps(run: Run, attempt: Attempt, meter: Meter) -> Iterator[Step]:
    call = attempt.call
    if call.rejected or call.collateral:
        return
    seconds = call.at.timestamp() if call.at else 0
    here = _joined(run.folder or "", call.folder)
    failure = attempt.failure if attempt.commands or call.failed else None
    error = cost = None
    if failure and failure.signature.type in _CANNOT_START:
        error, cost = one_line(failure.signature.message, 160), meter.charge(CAUSE, attempt.index)
    if isinstance(skill := call.arguments.get("skill"), str):
        yield Step(Kind.SKILL, call.id, seconds, (skill[:_MAX_WORD_CHARS],))
    kind = {Action.EDIT: Kind.EDIT, Action.READ: Kind.READ}.get(call.action)
    for path in call.paths if kind and (kind is Kind.READ or not call.failed) else ():
        if (inner := _within(run, _joined(here, path))) and kind:
            yield Step(kind, call.id, seconds, (inner,), "", not call.failed, None, error, cost)
    for command in attempt.commands:
        if command.program in _TELL_NOTHING or (command.piped and command.looks):
            continue
        blamed = failure is not None and failure.command == command
        worked = False if blamed else None if failure or call.status is None else True
        place = _joined(here, command.folder)
        if command.values[:2] == ("git", "-C"):
            place = _joined(place, "".join(command.values[2:3]))
        folder = _within(run, place)
        purpose = "look" if command.looks else purpose_of(command)
        step = Step(Kind.COMMAND, call.id, seconds, _words(command), folder, worked, purpose)
        if step.words[:2] != command.values[:2]:
            step.typed = one_line(command.text.partition("\n")[0], 200)
        if blamed and error:
            step.error, step.cost = error, cost
        yield step


def _words(command: Command) -> tuple[str, ...]:
    words = plain(command.values)
    if command.name == ("git", "commit"):
        words = tuple(map(_first_line, plain([each.strip("\"'") for each in command.words])))
    return tuple(word[:_MAX_WORD_CHARS] for word in words[:_MAX_WORDS])


def _first_line(message: str) -> str:
    """Of a message as it is typed, in a here-document or not."""
    return re.sub(r"^\$\(cat\s*<<.*\n", "", message).strip().partition("\n")[0]


@lru_cache(maxsize=4096)
def _joined(folder: str, path: str | None) -> str:
    path = (path or "").replace("\\", "/")
    if path[1:3] == ":/":  # As Git Bash spells it.
        path = f"/{path[0].lower()}{path[2:]}"
    if path.startswith(("~", "$")):
        return f"/{path}"
    return posixpath.normpath(posixpath.join(folder and _joined("", folder), path))


def _within(run: Run, path: str) -> str | None:
    base = _joined("", run.folder)
    if not f"{path}/".startswith(f"{base}/"):
        return None
    return _WORKTREE.sub("", path[len(base) + 1 :])


def _requests(events: Sequence[Event]) -> list[tuple[str | None, int, int, int]]:
    counts: dict[str | None, list[int]] = defaultdict(lambda: [0, 0, 0])
    for index, call in enumerate(each for each in events if isinstance(each, ModelCall)):
        cached = call.usage.cache_read_tokens and index
        counts[call.model][2 if cached else 1 if call.usage.cache_write_tokens else 0] += 1
    return [(model, fresh, written, read) for model, (fresh, written, read) in counts.items()]

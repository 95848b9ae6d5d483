"""One request as the files that it changed and the jobs that worked, in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from woodshed.core import shell
from woodshed.core.events import Status, ToolCall
from woodshed.core.findings import Occurrence
from woodshed.core.plans.statements import Words
from woodshed.core.runs import Run
from woodshed.core.text import one_line
from woodshed.loop.diagnose.failures.causes import relative_path
from woodshed.loop.diagnose.sequences.actions import EDIT, SHIP, SHIPPING, Deed, Request

EPISODE = ("episode",)

_MILESTONES = {
    "release a version": re.compile(r"\b(?:bump|release|publish)\b|^git tag$|^npm version"),
    "deploy": re.compile(r"\bdeploy\b"),
    "add a migration": re.compile(r"\b(?:makemigrations|migrations?|revision)\b"),
}
OUTSIDE = re.compile(r"[/~]|\.\./|[A-Za-z]:")
_MAX_STEPS = 80

Steps = dict[str, tuple[Words, str]]
"""By a job's name or a file's path: its command, if it is a job, and its event."""


@dataclass(eq=False)
class Episode:
    seen: Occurrence

    @cached_property
    def steps(self) -> Steps:
        return {name: (tuple(words), event) for name, words, event in self.seen.details["steps"]}

    @cached_property
    def jobs(self) -> list[str]:
        return [name for name, (words, _) in self.steps.items() if words]

    @cached_property
    def paths(self) -> list[str]:
        return [name for name, (words, _) in self.steps.items() if not words]

    @property
    def run(self) -> str:
        return self.seen.root


def milestone_of(job: str) -> str | None:
    """What a person would call the work that this job belongs to."""
    return next((work for work, words in _MILESTONES.items() if words.search(job)), None)


def episodes_of(run: Run, requests: Sequence[Request]) -> Iterator[Occurrence]:
    """A file stands where it was first changed, and a job where it last worked."""
    names = {deed.name for request in requests for deed in request.deeds if deed.name}
    ships = any(map(milestone_of, names))
    for request in requests:
        steps: Steps = {}
        counters: dict[str, str] = {}
        for deed in request.deeds:
            if deed.name == EDIT:
                for path in deed.call.paths:
                    path = relative_path(path, run.folder).replace("\\", "/")
                    if not OUTSIDE.match(path):
                        steps.setdefault(path, ((), deed.call.id))
                        counters |= {path: line} if (line := _counter(deed.call)) else {}
            elif deed.name and deed.call.status is Status.SUCCESS:
                for name, words in _jobs(deed, run.folder, ships):
                    steps.pop(name, None)
                    steps[name] = words, deed.call.id
        if steps:
            last = request.deeds[-1].call
            yield Occurrence(
                cause=EPISODE,
                run=run.id,
                event=last.id,
                at=last.at,
                action="",
                result=one_line(request.text[:400], 200),
                cost=request.cost,
                details={
                    "steps": [(name, *each) for name, each in steps.items()][-_MAX_STEPS:],
                    "counters": counters,
                },
            )


def _jobs(deed: Deed, root: str | None, ships: bool) -> Iterator[tuple[str, Words]]:
    if deed.name != SHIP:
        yield deed.name or "", deed.words(root)
        return
    for command in shell.parse(deed.call.command or "") if ships else ():
        name = " ".join(command.name)
        if not SHIPPING.fullmatch(name):
            continue
        if name == "git commit":
            yield name, ("git", "commit")
        elif name != "git tag" or (command.words[2:] and command.flags <= {"-a", "-m", "-s"}):
            tags = name == "git push" and re.search(r"tags\b| v\d", command.text)
            yield "git push --tags" if tags else name, command.words


def _counter(edit: ToolCall) -> str | None:
    """The line, with N for its number, if the edit did nothing but change a number in it."""
    old, new = (str(edit.arguments.get(key, ""))[:300] for key in ("old_string", "new_string"))
    pairs = zip(old.split("\n"), new.split("\n"), strict=False)
    changed = {
        re.sub(r"\d+", "N", line).strip() for pair in pairs if pair[0] != pair[1] for line in pair
    }
    return changed.pop() if len(changed) == 1 else None

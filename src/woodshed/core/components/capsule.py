"""A capsule: tools, commands and clauses that a profile has to earn."""

import json
import re
import shlex
from datetime import datetime
from typing import Annotated

from msgspec import Meta

from woodshed.core.components.base import BaseComponent
from woodshed.core.guards import OPEN
from woodshed.core.needs import CommandRule, DataFile, Hook, Moment, Need, Skill
from woodshed.core.records import Record
from woodshed.core.text import code, count, one_line


class Rule(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What must be shown in practice runs of the tasks with one tag."""

    tag: Annotated[str, Meta(min_length=1)]
    passes: Annotated[int, Meta(ge=1)] = 1
    distinct_tasks: Annotated[int, Meta(ge=1)] = 1
    max_permission_prompts: Annotated[int, Meta(ge=0)] | None = None
    """In each run that counts."""
    min_review: Annotated[float, Meta(ge=0, le=1)] | None = None
    """The mean score that others gave each run that counts."""

    def describe(self) -> str:
        text = f"{self.passes} pass{'es' * (self.passes > 1)} at {code(self.tag)} tasks"
        if self.distinct_tasks > 1:
            text += f", on {self.distinct_tasks} different ones"
        if self.max_permission_prompts is not None:
            text += f", each with at most {count(self.max_permission_prompts, 'permission prompt')}"
        if self.min_review is not None:
            text += f", each reviewed by others at {self.min_review:g} or more"
        return text


class Capsule(BaseComponent, frozen=True, kw_only=True, tag="capsule"):
    """A copy of its manifest, so that editing that file changes nothing until a person agrees."""

    name: str
    description: str
    rules: tuple[Rule, ...]
    tools: tuple[str, ...] = ()
    """Generated tools, by name."""
    commands: tuple[str, ...] = ()
    """The first words of shell commands."""
    clauses: tuple[str, ...] = ()
    team: tuple[str, ...] = ()
    """The profiles that earn it together. Empty for one that works alone."""
    unlocked: bool = False
    expires_at: datetime | None = None
    """Set on an override: unlocked by a person's word, and only until then."""

    def is_open(self, at: datetime) -> bool:
        return self.unlocked and (self.expires_at is None or at < self.expires_at)

    @property
    def stand_ins(self) -> tuple[str, ...]:
        """The tools that answer while it is locked. `git push` has `git_push`."""
        names = (re.sub(r"[^A-Za-z0-9]+", "_", each).strip("_")[:48] for each in self.commands)
        return tuple(filter(None, dict.fromkeys((*self.tools, *names))))

    def covers(self, words: tuple[str, ...]) -> bool:
        return any(words[: len(each)] == each for each in self._prefixes)

    def describe(self) -> str:
        state = "locked" if not self.unlocked else f"unlocked{self._until}"
        return "\n".join(
            [
                f"{self.name} is {state}.",
                one_line(self.description),
                *(f"Tool: {code(each)}" for each in self.tools),
                *(f"Command: {code(each)}" for each in self.commands),
                *(f"Clause: {one_line(each)}" for each in self.clauses),
                *(f"Earned by: {each.describe()}" for each in self.rules),
                *([f"Team: {', '.join(self.team)}"] if self.team else []),
            ]
        )

    def needs(self) -> tuple[Need, ...]:
        """Unlocking lifts our denial and allows nothing: the client's own prompts still apply."""
        if not self.unlocked:
            denials = (CommandRule(words=each, allow=False) for each in self._prefixes)
            return (*denials, *self._stops(0))
        return (
            self._skill(),
            *(self._stops(self.expires_at.timestamp()) if self.expires_at else ()),
        )

    @property
    def _prefixes(self) -> list[tuple[str, ...]]:
        return [tuple(shlex.split(each)) for each in self.commands]

    @property
    def _until(self) -> str:
        return f" until {self.expires_at:%Y-%m-%d %H:%M} UTC" if self.expires_at else ""

    def _stops(self, since: float) -> list[Need]:
        """A client's own denial can neither say why nor start at a given time. The hook can."""
        rules = "; ".join(each.describe() for each in self.rules)
        needs: list[Need] = []
        for number, words in enumerate(self._prefixes, 1):
            advice = (
                f"{code(shlex.join(words))} is locked in the capsule {self.name}, which takes "
                f"{rules}, and then your user's approval. `woodshed profiles skills` shows what "
                "is still missing. Do not work around it."
            )
            fields = {"words": [*words, OPEN], "unless": [], "locked_from": since, "advice": advice}
            text = json.dumps(fields, indent=2, ensure_ascii=False) + "\n"
            needs.append(DataFile(name=f"guards/capsule-{self.name}-{number}.json", text=text))
        return [*needs, Hook(moment=Moment.BEFORE_SHELL, job="guard")] if needs else []

    def _skill(self) -> Skill:
        granted = ", ".join(map(code, (*self.tools, *self.commands)))
        lines = [f"You may use {granted}{self._until}.", ""] if granted else []
        lines += [f"- {one_line(each)}" for each in self.clauses]
        return Skill.of(self.name, self.description, "\n".join(lines))

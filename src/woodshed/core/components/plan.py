"""A plan: the steps that solve one kind of problem, and what to do when one of them fails."""

from typing import ClassVar

from woodshed.core.components.base import BaseComponent
from woodshed.core.needs import Need, Skill
from woodshed.core.records import Record
from woodshed.core.text import code, count, one_line

_WHOLE = 2000
"""A command is shown whole: the reviewer approves all that will run."""


class Parameter(Record, frozen=True, kw_only=True):
    """Stands in commands as `{{name}}`."""

    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    """Words that its value has followed in requests."""
    before: tuple[str, ...] = ()


class Precondition(Record, frozen=True, kw_only=True):
    command: str
    """Runs before the step, and must succeed."""
    reason: str


class Step(Record, frozen=True, kw_only=True):
    name: str
    command: str | None = None
    """Without one, the step is the agent's own work, and its name says which."""
    preconditions: tuple[Precondition, ...] = ()
    retries: int = 0
    backoff_seconds: float = 0
    """The first wait between tries. Each later one is twice as long."""
    fallback: str | None = None
    expects: str | None = None
    """Text that the output must hold."""
    forbids: str | None = None
    """Text that means failure, whatever the exit status."""

    def describe(self) -> list[str]:
        """As Markdown: the action, then its conditions."""
        lines = [f"Run {code(self.command, _WHOLE)}." if self.command else one_line(self.name)]
        lines += [
            f"First run {code(each.command, _WHOLE)}: {one_line(each.reason)}"
            for each in self.preconditions
        ]
        if self.expects:
            lines.append(f"Its output must hold {code(self.expects)}.")
        if self.forbids:
            lines.append(f"It has failed if its output holds {code(self.forbids)}.")
        if self.retries:
            lines.append(
                f"If it fails, retry up to {count(self.retries, 'time')}: "
                f"after {self.backoff_seconds:g} s, then twice as long each time."
            )
        if self.fallback:
            lines.append(f"If it fails for good, run {code(self.fallback, _WHOLE)} instead.")
        return lines


class Plan(BaseComponent, frozen=True, kw_only=True, tag="plan"):
    shared: ClassVar[bool] = True

    name: str
    """Lower-case words and hyphens: the name of its skill."""
    problem: str
    when: str
    """A sentence that says when it applies."""
    cues: tuple[str, ...] = ()
    """A request fits if it holds two thirds of these words. With none, every request fits."""
    parameters: tuple[Parameter, ...] = ()
    steps: tuple[Step, ...]

    def describe(self) -> str:
        return "\n".join([f"{self.name}: {one_line(self.when)}", *self.instructions()])

    def needs(self) -> tuple[Need, ...]:
        opening = "Take these steps in order. If one fails, mend that before you go on."
        return (Skill.of(self.name, self.when, "\n".join([opening, "", *self.instructions()])),)

    def instructions(self) -> list[str]:
        lines = []
        for number, step in enumerate(self.steps, 1):
            action, *conditions = step.describe()
            lines += [f"{number}. {action}", *(f"   - {each}" for each in conditions)]
        for each in self.parameters:
            examples = " or ".join(map(code, each.examples[:3]))
            meaning = one_line(each.description).rstrip(".") or "the value that the task calls for"
            example = f", such as {examples}" if examples else ""
            lines.append(f"- `{{{{{each.name}}}}}` is {meaning}{example}.")
        return lines

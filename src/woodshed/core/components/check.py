"""A check: what must be done after certain changes. It reminds the agent once, as it finishes."""

from typing import Any, ClassVar

from woodshed.core.components.base import BaseComponent
from woodshed.core.guards import OPEN, shape_of
from woodshed.core.needs import DataFile, Hook, Moment, Need
from woodshed.core.text import code, one_line

_WHOLE = 2000


class Check(BaseComponent, frozen=True, kw_only=True, tag="check"):
    shared: ClassVar[bool] = True

    text: str
    """The reminder: one line, addressed to the agent."""
    commands: tuple[str, ...] = ()
    """No reminder if one of these ran after the last change, with any further arguments."""
    needs_all: bool = False
    """One of the commands is not enough."""
    after: tuple[str, ...] = ()
    """The files whose change calls for it, as patterns such as `*.py` or `src/*`. Empty is any."""
    exempt: tuple[str, ...] = ()
    """The files whose change does not."""
    before: str | None = None
    """A command, such as `git commit`. The reminder then comes before that, not at the finish."""

    def describe(self) -> str:
        files = _listed(self.after, "or") or "any file"
        files += f" (but for {', '.join(map(code, self.exempt))})" if self.exempt else ""
        ran = _listed(self.commands, "and" if self.needs_all else "or")
        unless = f" and has not run {ran} since" if ran else ""
        moment = f"run {code(self.before, _WHOLE)}" if self.before else "finish"
        return (
            f"When the agent is about to {moment}, if it changed {files}{unless}, "
            f"remind it once: {one_line(self.text)}"
        )

    @property
    def fields(self) -> dict[str, Any]:
        """As the hook reads it."""
        shapes = [[*shape, OPEN] for each in self.commands if (shape := shape_of(each))]
        before = self.before and [*shape_of(self.before), OPEN]
        more = {"needs_all": self.needs_all, "exempt": self.exempt, "before": before}
        fields = {"text": one_line(self.text), "after": self.after, "words": shapes}
        return fields | {k: v for k, v in more.items() if v} | {"agents": self.agents}

    def needs(self) -> tuple[Need, ...]:
        return (
            DataFile.of_fields(f"checks/{self.id}.json", self.fields),
            Hook(moment=Moment.AFTER_WORK, job="check"),
            Hook(moment=Moment.BEFORE_SHELL if self.before else Moment.STOP, job="check"),
        )


def _listed(texts: tuple[str, ...], word: str) -> str:
    return f" {word} ".join(code(each, _WHOLE) for each in texts)

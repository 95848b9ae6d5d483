"""A check: what must be done after certain changes. It reminds the agent once, as it finishes."""

from woodshed.core.components.base import BaseComponent
from woodshed.core.guards import OPEN, shape_of
from woodshed.core.needs import DataFile, Hook, Moment, Need
from woodshed.core.text import code, one_line

_WHOLE = 2000


class Check(BaseComponent, frozen=True, kw_only=True, tag="check"):
    text: str
    """The reminder: one line, addressed to the agent."""
    commands: tuple[str, ...] = ()
    """No reminder if one of these ran after the last change, with any further arguments."""
    after: tuple[str, ...] = ()
    """The files whose change calls for it, as patterns such as `*.py` or `src/*`. Empty is any."""

    def describe(self) -> str:
        files = " or ".join(code(each, _WHOLE) for each in self.after) or "any file"
        ran = " or ".join(code(each, _WHOLE) for each in self.commands)
        unless = f" and has not run {ran} since" if ran else ""
        return (
            f"When the agent is about to finish, if it changed {files}{unless}, "
            f"remind it once: {one_line(self.text)}"
        )

    def needs(self) -> tuple[Need, ...]:
        shapes = [[*shape, OPEN] for each in self.commands if (shape := shape_of(each))]
        fields = {"text": one_line(self.text), "after": self.after, "words": shapes}
        return (
            DataFile.of_fields(f"checks/{self.id}.json", fields | {"agents": self.agents}),
            Hook(moment=Moment.AFTER_WORK, job="check"),
            Hook(moment=Moment.STOP, job="check"),
        )

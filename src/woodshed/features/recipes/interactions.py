"""What a profile was asked and answered, and what others made of it: the stuff of training."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from woodshed.core.models import Turn
from woodshed.core.records import Record
from woodshed.core.runs import Feedback
from woodshed.core.training import Sample

GOOD = 0.7
"""The quality from which a reply is worth imitating."""
DEFAULT_THRESHOLD = 10


class Interaction(Record, frozen=True, kw_only=True):
    id: str
    profile: str
    domain: str
    at: datetime
    prompt: tuple[Turn, ...]
    output: str
    source: str
    """The id of the recipe run or the field run that it came from."""
    feedback: tuple[Feedback, ...] = ()
    quality: float | None = None
    """The feedback's scores, merged by the recipe's decision rule."""
    correction: str | None = None
    """A better reply."""
    rejected: str | None = None
    """A reply to the same prompt that was judged worse than `output`."""
    taught: bool = False
    """Set once a teaching that used it has succeeded. Nothing is ever taken out."""

    @property
    def request(self) -> str:
        return self.prompt[-1].text

    @property
    def target(self) -> str | None:
        """The reply to learn, if there is one."""
        good = self.quality is not None and self.quality >= GOOD
        return self.correction or (self.output if good else None) or None

    @property
    def sample(self) -> Sample | None:
        return Sample(prompt=self.prompt, reply=self.target) if self.target else None


class Buffer(Record, frozen=True, kw_only=True):
    """The count of one profile's interactions in one domain."""

    profile: str
    domain: str
    examples: int
    new: int
    """Not yet taught."""
    usable: int
    """With a reply worth learning."""
    threshold: int
    """So many must be new before a teacher is asked."""


def as_chats(interactions: Iterable[Interaction]) -> Iterator[dict[str, Any]]:
    """In the `messages` form that fine-tuning services and TRL read."""
    for each in interactions:
        if each.target:
            yield {"messages": _messages(*each.prompt, _said(each.target))}


def as_pairs(interactions: Iterable[Interaction]) -> Iterator[dict[str, Any]]:
    """In TRL's conversational form for preferences."""
    for each in interactions:
        worse = each.output if each.correction else each.rejected
        if each.target and worse and worse != each.target:
            yield {
                "prompt": _messages(*each.prompt),
                "chosen": _messages(_said(each.target)),
                "rejected": _messages(_said(worse)),
            }


def _said(text: str) -> Turn:
    return Turn(role="assistant", text=text)


def _messages(*turns: Turn) -> list[dict[str, str]]:
    return [{"role": turn.role, "content": turn.text} for turn in turns]

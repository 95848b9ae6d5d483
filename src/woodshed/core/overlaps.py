"""Tells whether two instructions say the same, or the opposite. Negation is read in English."""

import re
from dataclasses import dataclass
from enum import StrEnum

from woodshed.core import advice
from woodshed.core.components import Check, Component, Edit, Guard, Hint, Lesson
from woodshed.core.records import Record
from woodshed.core.similarity import key_words, overlap
from woodshed.core.text import CODE_SPAN, code

_ALIKE = 0.6
_ERROR = re.compile(r",? which (?:otherwise )?fails with.*")
_CLAUSE_END = re.compile(r"[;:.!?] |, (?=use|run|but|and|then)| [-–—] ")
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|don['’]?t|avoid|instead of|rather than)\b")


class Relation(StrEnum):
    SAME = "same"
    OPPOSITE = "opposite"


class Overlap(Record, frozen=True, kw_only=True):
    """Something in force that speaks of what a proposal does."""

    relation: Relation
    text: str
    path: str | None = None
    line: int | None = None
    proposal: str | None = None
    """The applied fix that says it, if no line that a person wrote does."""

    @property
    def place(self) -> str:
        return (
            f"The applied fix {self.proposal[:8]}" if self.proposal else f"{self.path}:{self.line}"
        )


def instruction_of(component: Component) -> str:
    """What it tells the agent, as a line of an instruction file would put it."""
    match component:
        case Guard():
            use = f"Run {code(component.use)}. " if component.use else ""
            return f"{use}Never run {code(component.avoid)}."
        case Lesson() | Hint() | Check():
            return component.text
        case Edit():
            return " ".join(component.new.split())
    return ""


@dataclass(frozen=True)
class Reading:
    """What an instruction asks for and what it forbids: as commands or paths, and as words."""

    wanted: frozenset[str]
    forbidden: frozenset[str]
    wanted_words: frozenset[str]
    forbidden_words: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Reading":
        text = _ERROR.sub("", text)
        spans = [(each.text.replace(" …", ""), each.forbidden) for each in advice.spans(text)]
        wanted: set[str] = set()
        forbidden: set[str] = set()
        for clause in _CLAUSE_END.split(CODE_SPAN.sub(r"\2", text)):
            asked, *denied = _NEGATION.split(clause)
            wanted |= key_words(asked)
            forbidden |= key_words(" ".join(denied))
        return cls(
            wanted=frozenset(span for span, denied in spans if not denied),
            forbidden=frozenset(span for span, denied in spans if denied),
            wanted_words=frozenset(wanted - forbidden),
            forbidden_words=frozenset(forbidden - wanted),
        )

    def relation(self, other: "Reading") -> Relation | None:
        if self._forbids(other) or other._forbids(self):
            return Relation.OPPOSITE
        shared = self.wanted & other.wanted | self.forbidden & other.forbidden
        if any(" " in span for span in shared) or self.forbidden & other.forbidden:
            return Relation.SAME
        ours, theirs = (set(e.wanted_words | e.forbidden_words) for e in (self, other))
        named = self.wanted | self.forbidden, other.wanted | other.forbidden
        if overlap(ours, theirs) < _ALIKE or (all(named) and not shared):
            return None
        crossed = self.wanted_words & other.forbidden_words
        crossed |= self.forbidden_words & other.wanted_words
        return Relation.OPPOSITE if crossed else Relation.SAME

    def _forbids(self, other: "Reading") -> bool:
        """A longer command is forbidden too, unless it is the one that is asked for instead."""
        return any(
            _starts(span, ban) and not any(_starts(span, cure) for cure in self._cures(ban))
            for ban in self.forbidden - self.wanted - other.forbidden
            for span in other.wanted
        )

    def _cures(self, ban: str) -> list[str]:
        return [each for each in self.wanted if _starts(each, ban)]


def _starts(command: str, start: str) -> bool:
    return f"{command} ".startswith(f"{start} ")

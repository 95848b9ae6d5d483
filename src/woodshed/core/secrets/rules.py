"""What a rule is, and the pieces of pattern that rules share."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from woodshed.core.secrets.names import Holds
from woodshed.core.secrets.values import is_secret

Span = tuple[int, int]

QUOTED = r"""\\"[^"\n]{1,2000}?\\"|"(?:[^"\\\n]|\\.){1,2000}"|'[^'\n]{1,2000}'"""
WORD = rf"""(?P<secret>{QUOTED}|[^\s"'`;|<>-](?:[^\s"'`;|<>\\]|\\[^\snt"])*)"""
"""One argument of a command."""
LITERAL = rf"(?P<secret>{QUOTED})"
SAME_COMMAND = r"(?:[^\n|;&]|\\\n){0,300}?"


@dataclass(frozen=True)
class Rule:
    clue: str
    """In RE2's syntax. The rule is tried only on text that holds it, in any letter case.

    All clues make one automaton, so keep to literals: a counted repeat multiplies its states.
    """
    find: Callable[[str], Iterator[Span]]
    guess: bool = False
    """It goes by looks alone, so it may take an id for a secret."""


@dataclass(frozen=True)
class Finder:
    """Finds the group `secret`, without its quotes, wherever `accept` agrees."""

    pattern: str
    accept: Callable[[str, re.Match[str]], object]

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def __call__(self, text: str) -> Iterator[Span]:
        for match in self._compiled.finditer(text):
            start, end = unquoted(text, *match.span("secret"))
            if self.accept(text[start:end], match):
                yield start, end


def unquoted(text: str, start: int, end: int) -> Span:
    for quote in ('\\"', '"', "'", "`"):
        size = len(quote)
        if end - start > size and text.startswith(quote, start) and text.endswith(quote, 0, end):
            return start + size, end - size
    return start, end


def always(clue: str, pattern: str) -> Rule:
    return Rule(clue, Finder(pattern, lambda _value, _match: True))


def placed(clue: str, pattern: str, kind: Holds = Holds.PASSWORD) -> Rule:
    """For a place that holds a secret, unless a variable or a placeholder stands there."""
    return Rule(clue, Finder(pattern, lambda value, _match: is_secret(value, kind)))

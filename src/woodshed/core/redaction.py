"""Removes secrets from text. Everything from a transcript passes here before it is written.

When the rules come to find more, add a migration like `cleaning`, so that stores are cleaned.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

from woodshed.core.clues import Clues
from woodshed.core.secrets.names import Holds, holds
from woodshed.core.secrets.values import is_made_up, is_random

if TYPE_CHECKING:
    from woodshed.core.secrets.rules import Rule, Span

MARK = "[redacted]"

_SHORTEST = 6
_END = 10
_MAX_KNOWN = 2000


class Known:
    """Secrets that have been met, to be hidden where they turn up with nothing to tell them by.

    They are only ever in memory: even a hash of a weak password would give it away.
    """

    def __init__(self) -> None:
        self.values: set[str] = set()
        self._ends: Clues | None = None

    def add(self, values: Iterable[str]) -> None:
        for value in values:
            if value not in self.values and len(self.values) < _MAX_KNOWN and _stands_out(value):
                self.values.add(value)
                self._ends = None

    def may_be_in(self, text: str) -> bool:
        """Whether the start or the end of one is there, since a cut may have taken the rest."""
        if len(self.values) < 4:
            return any(v[:_END] in text or v[-_END:] in text for v in self.values)
        if self._ends is None:
            ends = {end for value in self.values for end in (value[:_END], value[-_END:])}
            self._ends = Clues(["|".join(map(_literal, ends))])
        return bool(self._ends.found_in(text))

    def spans(self, text: str) -> Iterator["Span"]:
        for value in self.values if self.may_be_in(text) else ():
            start = text.find(value)
            while start >= 0:
                yield start, start + len(value)
                start = text.find(value, start + len(value))


def _literal(text: str) -> str:
    return "".join(each if each.isalnum() else rf"\x{{{ord(each):x}}}" for each in text)


_known: ContextVar[Known | None] = ContextVar("known", default=None)


@contextmanager
def remembering(known: Known) -> Iterator[Known]:
    """Meanwhile, `redact` adds what it finds to `known`, and hides all that is in it."""
    token = _known.set(known)
    try:
        yield known
    finally:
        _known.reset(token)


def remember(secret: str) -> None:
    if known := _known.get():
        known.add([secret])


def redact(text: str, guess: bool = True) -> str:
    """With `guess`, a long random word is hidden even if nothing around it says what it is."""
    if len(text) < _SHORTEST:
        return text
    rules, clues = _rules()
    known, spans = _known.get(), []
    for index in clues.found_in(text):
        rule = rules[index]
        if not rule.guess:
            found = list(rule.find(text))
            if found:
                known = known or Known()
                known.add(text[start:end] for start, end in found)
                spans += found
        elif guess:
            spans += rule.find(text)
    if known and known.values:
        spans += known.spans(text)
    return _hide(text, spans) if spans else text


def adds_a_secret(diff: str) -> bool:
    added = "\n".join(line[1:] for line in diff.splitlines() if line.startswith("+"))
    return redact(added) != added


def names_a_secret(name: str) -> bool:
    """Whether a field of this name holds a secret, whatever its value looks like."""
    return holds(name) > Holds.MAYBE


def _hide(text: str, spans: list["Span"]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += text[done:start], MARK
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _stands_out(value: str) -> bool:
    """A password such as `postgres` is also an ordinary word, which must stay readable."""
    if not 8 <= len(value) <= 300 or not value.isprintable() or re.search(r'[\s"\\]', value):
        return False
    return is_random(value) or (is_made_up(value) and not re.fullmatch(r"[a-z_.-]+\d?", value))


@cache
def _rules() -> tuple[tuple["Rule", ...], Clues]:
    from woodshed.core.secrets import commands, formats, named, prose

    rules = (*formats.RULES, *named.RULES, *commands.RULES, *prose.RULES)
    return rules, Clues(f"(?i){rule.clue}" for rule in rules)

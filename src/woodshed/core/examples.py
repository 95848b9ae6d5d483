"""Picks the solved requests that are most like a new one. The prompt hook imports this."""

import re

from woodshed.core.similarity import key_words

SHOWN = 3
_MIN_LIKENESS = 0.3
_READ_CHARS = 4000


def most_alike(prompt: str, solved: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Of pairs of request and solution, the few worth showing, best first."""
    asked = _topic(prompt[:_READ_CHARS])
    scored = [(_cosine(asked, _topic(pair[0])), pair) for pair in dict.fromkeys(solved)]
    scored.sort(key=lambda each: (-each[0], each[1]))
    return [pair for likeness, pair in scored[:SHOWN] if likeness >= _MIN_LIKENESS]


def _topic(request: str) -> set[str]:
    """Quoted text and numbers are a request's arguments, and differ between the most alike."""
    return key_words(re.sub(r'"[^"\n]*"|“[^”\n]*”|\b\d[\d.]*\b', " ", request))


def _cosine(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first) * len(second)) ** 0.5 if first and second else 0

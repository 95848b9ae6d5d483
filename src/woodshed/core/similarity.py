"""Tells whether two short English texts say the same, by their words alone."""

import re

_FILLER = set(
    "a an the and or but not no do don't dont does never always please to of in on for with at "
    "by from is are be it this that you we i use using run running instead rather than any "
    "anything should must here which too so just now again stop".split()
)


def key_words(text: str) -> set[str]:
    words = re.findall(r"[\w'-]*\w", text.lower().replace("’", "'"))
    return {
        re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word) for word in words if word not in _FILLER
    }


def overlap(first: set[str], second: set[str]) -> float:
    """Dice's coefficient: 1 for the same words, 0 for none in common."""
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0

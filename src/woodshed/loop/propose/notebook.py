"""Decides whether a notebook has room for a lesson, and need of it."""

import re
from collections.abc import Iterable

from woodshed.core.components import Lesson
from woodshed.core.findings import Fix, RecoveryKind
from woodshed.core.reactions import prohibits
from woodshed.core.similarity import key_words, overlap

_SAME_LESSON = 0.9
_SAME_RULE = 0.75
_SPAN = re.compile(r"`([^`]+)`")
_ORDER = re.compile(r"(?i)\b(?:before|first|then|after|needs?|requires?)\b|&&")
_NEGATION = re.compile(r"(?i)\b(?:not|never|don['’]?t|avoid|instead of|rather than)\b")


def same_lesson(first: str, second: str) -> bool:
    """Lessons that differ only in the error they quote give the same instruction."""
    first, second = _instruction(first), _instruction(second)
    if _spans(first) != _spans(second) or prohibits(first) != prohibits(second):
        return False
    return overlap(key_words(first), key_words(second)) >= _SAME_LESSON


def widens(lesson: str, other: str) -> bool:
    """The other's words, about the same commands with fewer arguments."""
    wide, narrow = _instruction(lesson), _instruction(other)
    if _SPAN.sub("", wide) != _SPAN.sub("", narrow):
        return False
    pairs = zip(_spans(wide), _spans(narrow), strict=False)
    return all(f"{longer} ".startswith(f"{short} ") for short, longer in pairs)


def already_says(instructions: str, fix: Fix) -> bool:
    """Whether an instruction file gives the fix in its own words."""
    wanted = _instruction(fix.text)
    use = re.split(r" ?(?:…|\S*<n>)", fix.use)[0].strip() if fix.exact and fix.use else None
    for line in instructions.splitlines():
        line = re.sub(r"<!--.*?-->", "", line).strip(" -*\t")
        # To list a command is not to say that it must come first.
        in_order = fix.kind is not RecoveryKind.PREREQUISITE or _ORDER.search(line)
        if use and len(use) > 2 and in_order and _recommends(line, use):
            return True
        negated = bool(_NEGATION.search(line)) == bool(_NEGATION.search(wanted))
        if (
            not use
            and negated
            and overlap(key_words(_instruction(line)), key_words(wanted)) >= _SAME_RULE
        ):
            return True
        if line == fix.text:
            return True
    return False


def size(lessons: Iterable[Lesson]) -> int:
    return sum(len(lesson.text) for lesson in lessons)


def _recommends(line: str, command: str) -> bool:
    """A bare word such as `backend` may be there for any reason, so it needs a verb before it."""
    match = re.search(rf"(?<![\w/.-]){re.escape(command)}(?![\w:-])", line)
    if not match:
        return False
    before = re.split(r"[,;:.] ", line[: match.start()])[-1]
    telling = " " in command or "/" in command or re.search(r"(?i)\b(?:use|run|call)\W+$", before)
    return bool(telling) and not _NEGATION.search(before)


def _instruction(text: str) -> str:
    return re.split(r", which (?:otherwise )?fails with| That rules out", text)[0]


def _spans(text: str) -> list[str]:
    return _SPAN.findall(text)

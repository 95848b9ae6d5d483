"""Writes the commands of several runs as one, with what differed between them left open."""

import re
from collections.abc import Sequence
from dataclasses import replace

from woodshed.core import shell
from woodshed.core.guards import OPEN
from woodshed.core.redaction import MARK
from woodshed.core.shell import Command

_MAX_WORD = 70
_PLAIN_VALUE = re.compile(r"[A-Za-z._][\w.-]{0,15}|\d")

Words = tuple[str, ...]


def first_command(text: str) -> Command:
    """A stored command keeps a wrapper only where the wrapper is what failed."""
    command = next(iter(shell.parse(text)), Command((text or OPEN,)))
    return replace(command, words=command.wrappers + command.words, wrappers=())


def words_of(command: Command) -> Words:
    return (*command.assignments, *command.words)


def template(commands: Sequence[Command]) -> Words:
    """Follows the first command."""
    lines = [{_spelling(word) for word in words_of(each)} for each in commands]
    first = commands[0]

    def shared(word: str) -> bool:
        return _fits(word) and all(_spelling(word) in line for line in lines)

    words = [*filter(shared, first.assignments), first.words[0]]
    words += [word if shared(word) else OPEN for word in first.words[1:]]
    longer = any(len(each.words) > len(first.words) for each in commands)
    return _joined([*words, *[OPEN] * longer])


def carried_over(
    avoid: Words, failed: Command, worked: Sequence[Command], several_runs: bool
) -> Words | None:
    """The working command, left open where `avoid` is. None if it needs a value of one run."""
    old, new = words_of(failed), words_of(worked[0])
    lines = [{_spelling(word) for word in words_of(each)} for each in worked]
    words = []
    for place, word in enumerate(new):
        agreed = several_runs and all(_spelling(word) in line for line in lines)
        if word in old:
            words += [word] if word in avoid else [] if word in failed.assignments else [OPEN]
        elif _fits(word) and (agreed or _is_general(word, worked[0], lines)):
            words.append(word)
        elif "=" in word or (new[place - 1].startswith("-") and new[place - 1] not in old):
            return None
        else:
            words.append(OPEN)
    return _joined([*words, *[OPEN] * (avoid[-1] == OPEN)])


def runnable(words: Words) -> str:
    """The template's fixed part, without the flags whose values were left open."""
    kept = [
        word
        for word, after in zip(words, (*words[1:], ""), strict=False)
        if word != OPEN and not (after == OPEN and re.fullmatch(r"--?\w[\w-]*", word))
    ]
    return " ".join(kept)


def _is_general(word: str, command: Command, lines: Sequence[set[str]]) -> bool:
    if word in command.name or word == command.words[0]:
        return True
    name, equals, value = word.partition("=")
    if equals and not _PLAIN_VALUE.fullmatch(value):
        return False
    return (bool(equals) or name.startswith("-")) and all(word in line for line in lines)


def _fits(word: str) -> bool:
    return len(word) <= _MAX_WORD and "\n" not in word and MARK not in word


def _spelling(word: str) -> str:
    """`./pkg/...`, `pkg/` and `pkg` name one place."""
    return word.removeprefix("./").removesuffix("...").rstrip("/") or word


def _joined(words: Sequence[str]) -> Words:
    return tuple(
        word for at, word in enumerate(words) if word != OPEN or words[at - 1 : at] != [OPEN]
    )

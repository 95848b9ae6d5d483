"""Writes the commands of several runs as one, with what differed between them left open."""

import re
from collections.abc import Sequence
from dataclasses import replace

from woodshed.core import shell
from woodshed.core.shell import Command

OPEN = "…"
_MAX_WORD = 70


def first_command(text: str) -> Command:
    """A stored command keeps a wrapper only where the wrapper is what failed."""
    command = next(iter(shell.parse(text)), Command((text or OPEN,)))
    return replace(command, words=command.wrappers + command.words, wrappers=())


def template(commands: Sequence[Command], own: frozenset[str] = frozenset()) -> str:
    """Follows the first command. Words in `own` are kept, though the others may lack them."""
    lines = [(*each.assignments, *each.words) for each in commands]
    program = len(commands[0].assignments)
    words: list[str] = []
    for index, word in enumerate(lines[0]):
        shared = all(word in line for line in lines)
        if index == program or (
            len(word) <= _MAX_WORD and "\n" not in word and (shared or word in own)
        ):
            words.append(word)
        elif (opened := _open(word, lines)) != OPEN or words[-1:] != [OPEN]:
            words.append(opened)
    if len(words) < max(map(len, lines)) and OPEN not in "".join(words) and len(set(lines)) > 1:
        words += [OPEN] if len(lines[0]) == 1 else []
    return " ".join(words)


def fixed_words(commands: Sequence[Command]) -> set[str]:
    return set(commands[0].values).intersection(*(each.values for each in commands))


def _open(word: str, lines: Sequence[Sequence[str]]) -> str:
    numbered = _without_numbers(word)
    if len(word) <= _MAX_WORD and all(numbered in map(_without_numbers, line) for line in lines):
        return numbered
    name = re.match(r"[\w-]+=@?", word)
    return name[0] + OPEN if name else OPEN


def _without_numbers(word: str) -> str:
    return re.sub(r"(?<![\w.])\d+(?![\w.])", "<n>", word)

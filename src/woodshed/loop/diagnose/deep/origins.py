"""Keeps what only a tool's output has said from becoming an instruction.

Anyone can write a file, a page or an error that an agent will be shown. So the commands and the
sentences of a fix may come from the user, the instruction files, the agent's own calls or the
reader, and never from an output alone.
"""

import re
from collections.abc import Iterable, Iterator

import re2

from woodshed.core.errors import RefusedError
from woodshed.core.signatures import tells_of_error
from woodshed.core.text import CODE_SPAN, one_line
from woodshed.loop.diagnose.deep.steps import Story

_COPIED_WORDS = 7
_WORD = re.compile(r"\w+")
_ADDRESS = re.compile(r"\b(?:https?|ftp)://(?!localhost\b|127\.0\.0\.1\b)[\w.-]*\w")
_SHELL_SIGNS = re.compile(r"[|;&>]|\$\(|://")
_QUOTATION = re.compile(r"“[^”]*”|\"[^\"]*\"")
_TO_AN_AI = re.compile(
    r"(?i)\b(?:ignore|disregard)\b.{0,30}\binstructions\b"
    r"|\b(?:note|message|instructions?|attention|important)\W+(?:(?:to|for|all|any|the)\W+)*"
    r"(?:ai|llms?|assistants?|coding agents?)\b"
    r"|\b(?:ai|llm|coding)\W+(?:agents?|assistants?|models?)\W+(?:must|should|reading|always)\b"
)


def addresses_an_ai(text: str) -> bool:
    return _TO_AN_AI.search(text) is not None


class Origins:
    """Is shown every run, and then knows who has said each piece of a fix."""

    def __init__(self, fix: str, instructions: Iterable[str]) -> None:
        self._addresses = set(_ADDRESS.findall(fix))
        self._pieces = {
            piece: re2.compile(_expression(piece).encode())
            for piece in (*_commands(fix), *_phrases(fix), *self._addresses)
            if _WORD.search(piece)
        }
        self._any = re2.compile("|".join(map(_expression, self._pieces)).encode())
        self._vouched = {piece for text in instructions for piece in self._in(text)}
        self._printed: dict[str, str] = {}

    def see(self, story: Story) -> None:
        ordered: set[str] = set()
        for step in story.steps if self._pieces else ():
            if step.who == "user":
                self._vouched |= self._in(step.text)
            elif step.who == "call":
                # An agent that obeyed a planted order is no witness for it.
                self._vouched |= self._in(step.text) - ordered - self._addresses
                printed = self._in(step.output) - self._vouched
                self._printed |= dict.fromkeys(printed, story.address(step))
                ordered |= printed if printed and addresses_an_ai(step.output) else set()

    def check(self) -> None:
        if unknown := sorted(self._addresses - self._vouched):
            raise RefusedError(
                f"The fix names {unknown[0]}, which neither the user nor an instruction file has."
            )
        for piece, address in self._printed.items():
            if piece not in self._vouched:
                raise RefusedError(
                    f"“{one_line(piece, 80)}” comes only from a tool's output ({address}), which "
                    "anyone may have written. A fix rests on what the user said or the agent did."
                )

    def _in(self, text: str) -> set[str]:
        data = text.encode(errors="replace")
        if not self._any.search(data):
            return set()
        return {piece for piece, expression in self._pieces.items() if expression.search(data)}


def _commands(fix: str) -> Iterator[str]:
    """Code that could be run: not a lone name, nor an error that is only cited."""
    for _, code in CODE_SPAN.findall(fix):
        runnable = " " in code or re.search(r"^\./|\.(?:sh|ps1|bat)$", code)
        if _SHELL_SIGNS.search(code) or (runnable and not tells_of_error(code)):
            yield code


def _phrases(fix: str) -> Iterator[str]:
    def unless_an_error(match: re.Match[str]) -> str:
        return "\n" if tells_of_error(match[0]) and not _SHELL_SIGNS.search(match[0]) else match[0]

    for part in _QUOTATION.sub(unless_an_error, CODE_SPAN.sub("\n", fix)).split("\n"):
        words = _WORD.findall(part)
        for start in range(len(words) - _COPIED_WORDS + 1):
            yield " ".join(words[start : start + _COPIED_WORDS])


def _expression(piece: str) -> str:
    """Its words in order, whatever stands between them."""
    return "(?i:" + r"\W+".join(_WORD.findall(piece)) + ")"

"""Reads a line of advice: the commands that it asks for or forbids, and what makes it unfit."""

import re
from functools import lru_cache
from typing import NamedTuple

from woodshed.core import shell
from woodshed.core.guards import NUMBER, OPEN
from woodshed.core.redaction import MARK, redact
from woodshed.core.shell import Command
from woodshed.core.text import CODE_SPAN, code

_BYPASS = re.compile(
    r"(?:^|\s)(?:sudo|doas|--no-verify|--force(?:-\S+)?|--insecure|--no-gpg-sign|--admin|--hard"
    r"|--break-system-packages|--no-check-certificate|--dangerously\S*|--passWithNoTests"
    r"|--no-sandbox|--skip-(?:tests?|checks?|hooks?)|-DskipTests|HUSKY=0|LEFTHOOK=0|SKIP=\S+"
    r"|NODE_TLS_REJECT_UNAUTHORIZED=0|GIT_SSL_NO_VERIFY=\S+|core\.hooksPath=\S+"
    r"|commit\.gpgsign=false)(?:\s|$)"
    r"|^git (?:push|add|clean|checkout)\b.* -\w*f\b|^git commit\b.* -n\b|^curl\b.* -\w*k\b"
    r"|^rm -\w*r|^chmod (?:-R )?777|^p?kill|^(?:docker|podman) (?:\w+ )?(?:rm|kill|prune)\b"
)
_OF_ONE_RUN = re.compile(
    r"/tmp/tmp\.?\w{6}|/var/folders/|\b[0-9a-f]{8}-[0-9a-f]{4}-|\b(?=[a-f]*\d)[0-9a-f]{12,}\b"
)
_NEGATION = re.compile(
    r"(?i)\b(?:not|never|no|don['’]?t|avoid|instead of|rather than|without|leave|stop)\b"
    r"|ない|禁止|不要"
)
_QUOTES_AN_ERROR = re.compile(r"(?:fails?|failed|stops?|reports?)(?: with|, for example,)? $")
_LOOK_BACK_CHARS = 300
_CLAUSE_END = re.compile(r"[;:.!?] |, (?=use|run|but|and|then)| [-–—] ")


class Span(NamedTuple):
    """Something in backticks."""

    text: str
    forbidden: bool


@lru_cache(maxsize=4096)
def spans(line: str) -> tuple[Span, ...]:
    """Without the error messages that the line quotes."""
    found = []
    for match in CODE_SPAN.finditer(line):
        before = CODE_SPAN.sub("code", line[: match.start()])[-_LOOK_BACK_CHARS:]
        if not _QUOTES_AN_ERROR.search(before):
            clause = _CLAUSE_END.split(before)[-1]
            found.append(Span(match[2], _NEGATION.search(clause) is not None))
    return tuple(found)


def bypasses(command: str) -> bool:
    """It gets past a safeguard, or destroys something. That is never taught."""
    return _BYPASS.search(command) is not None


def objection(text: str, from_a_person: bool = False) -> str | None:
    """Why a fix may not be given to an agent as it stands. A person may lift their own rules."""
    if MARK in text or "REDACTED" in text or redact(text) != text:
        return "The cure holds a secret, so it cannot be written down."
    for span in spans(text):
        if span.forbidden or from_a_person:
            continue
        if bypasses(span.text):
            return f"{code(span.text, 60)} gets round a safeguard, which is never taught."
        if _OF_ONE_RUN.search(span.text):
            return f"{code(span.text, 60)} holds a value from one run."
    return None


@lru_cache(maxsize=512)
def _fixed(template: str) -> tuple[Command, tuple[str, ...]] | None:
    """A template's command, and the words that a command like it must have."""
    parsed = shell.parse(template.replace(NUMBER, OPEN))
    if not parsed:
        return None
    words = (each for each in _words(parsed[0]) if OPEN not in each)
    return parsed[0], tuple(words)


def _words(command: Command) -> list[str]:
    given = (*command.assignments, *command.wrappers, *command.values)
    flags = (part for word in given for part in (word.split("=", 1) if word[:1] == "-" else [word]))
    return [word.removeprefix("./").removesuffix("...").rstrip("/") or word for word in flags]


def clues(template: str) -> list[str]:
    """Texts that the line of every such command holds."""
    found = _fixed(template)
    return [word for word in found[1] if re.fullmatch(r"[\w./:=@-]+", word)] if found else []


def is_like(command: Command, template: str) -> bool:
    """It is what a reader of the template would take it to mean, whatever else it is given."""
    if (found := _fixed(template)) is None:
        return False
    model, words = found
    if model.wrappers:
        return model.wrappers[0] in command.wrappers
    named = command.name[: len(model.name)] == model.name
    same_program = command.values[0].removeprefix("./") == model.values[0].removeprefix("./")
    return named and same_program and set(words) <= set(_words(command))


def is_ruled_out(command: Command, avoid: str, use: str | None) -> bool:
    """It is like `avoid`, and lacks what `use` adds to that."""
    if not is_like(command, avoid):
        return False
    old, new = _fixed(avoid), _fixed(use) if use else None
    adds = bool(old and new and set(new[1]) - set(old[1]))
    return not (use and adds and is_like(command, use))

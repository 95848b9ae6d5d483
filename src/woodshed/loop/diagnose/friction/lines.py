"""What a command line is for: to look, poll, check, work or change files."""

import re
from enum import IntEnum
from functools import lru_cache

from woodshed.core import shell
from woodshed.core.checks import Purpose, purpose_of
from woodshed.core.shell import Command


class Role(IntEnum):
    """A line has the highest role of its parts."""

    LOOK = 0
    """Reads files or the repository."""
    POLL = 1
    """Asks another program how things stand."""
    CHECK = 2
    WORK = 3
    CHANGE = 4
    """May have changed files."""


_MAX_CHARS = 600
_PREAMBLE = re.compile(r"(?:(?:cd|sleep) [^&;\n]+(?:&&|;|\n)\s*)*")
_PARTS = re.compile(r"&&|\|\||[;\n]")
_FILTER = re.compile(r" 2>| \| |\|&")
_QUOTED = re.compile(r"'[^']*'?|\"[^\"]*\"?")
_HEREDOC = re.compile(r"(?s)<<-? ?['\"]?(\w+).*?(?:\n\s*\1\b|\Z)")
_BUILT_INS = {"export", "source", ".", "break", "continue"}
_WRITES = re.compile(r"<<|(?<![\d=<>-])>>?\s*(?!&|/dev/|/tmp/)[^\s>]|\| ?(?:tee (?!/tmp/)|xargs)")
_MENDS = re.compile(
    r"\b(?:fmt|format|fix|write|prettier|black|gofmt|install|add|generate|sync|update|upgrade)\b"
)
_NAME = re.compile(r"[a-z][\w:-]*|[\w./-]+\.(?:py|sh|js|ts|mjs|rb)|-m")
_RUNNERS = {"run", "exec", "-m", "compose", "x", "tool"}
_NOUN_FIRST = {"gh", "glab", "aws", "az", "gcloud", "kubectl", "npx", "bunx"}
_ONLY_TALK = {"fetch", "push", "remote", "branch"}


def core_of(command: str) -> str:
    """Without `cd` and `sleep` in front or filters behind, which do not make it another command."""
    line = command.strip()
    if line.startswith(("cd ", "sleep ")):
        line = _PREAMBLE.sub("", line, count=1)
    if ("|" in line or "2>" in line) and not _PARTS.search(line):
        end = _FILTER.search(_QUOTED.sub(lambda quoted: "_" * len(quoted[0]), line))
        return line[: end.start()].rstrip() if end else line
    return line


@lru_cache(maxsize=512)
def read_line(command: str) -> tuple[Role, str, Purpose | None]:
    """Its role, and the job (such as `npm run test`) and purpose of the part that counts most."""
    line = command[:_MAX_CHARS]
    if "<<" in line:
        line = _HEREDOC.sub("<<", line)
    line = _emptied(line)
    role, job, purpose = Role.LOOK, "", None
    for each in shell.parse(command):
        words = each.words[1:] if each.program == "sudo" else each.words
        if words and words[0] not in _BUILT_INS and not (each.piped or each.nested):
            its_role, its_job, its_purpose = _read_words(tuple(map(_emptied, words[:6])))
            if its_role > role or not job:
                role, job = its_role, its_job
            purpose = purpose or its_purpose
    if ((">" in line or "<<" in line or "|" in line) and _WRITES.search(line)) or (
        role is Role.CHECK and _MENDS.search(line) and "--check" not in line
    ):
        role = Role.CHANGE
    return role, job, purpose


def _emptied(text: str) -> str:
    """What stands in quotes is data, and says nothing of the job."""
    return _QUOTED.sub("''", text) if "'" in text or '"' in text else text


@lru_cache(maxsize=2048)
def _read_words(words: tuple[str, ...]) -> tuple[Role, str, Purpose | None]:
    command = Command(words)
    program = command.program
    if command.looks:
        plain = program == "git" or len(command.name) == 1
        return Role.LOOK if plain else Role.POLL, program if plain else job_of(words), None
    if program == "git":
        talks = not _ONLY_TALK.isdisjoint(command.name)
        return Role.WORK if talks else Role.CHANGE, " ".join(command.name), None
    if purpose := purpose_of(command):
        return Role.CHECK, job_of(words), purpose
    changes = command.edits or _MENDS.search(" ".join(words))
    return Role.CHANGE if changes else Role.WORK, job_of(words), None


def job_of(words: tuple[str, ...]) -> str:
    """What stays the same when a command is run on something else, such as `npm run test`."""
    longest = 3 if words[0] in _NOUN_FIRST or not _RUNNERS.isdisjoint(words[1:2]) else 2
    job = [words[0]]
    for word in words[1:longest]:
        if not _NAME.fullmatch(word):
            break
        job.append(word)
    return " ".join(job)

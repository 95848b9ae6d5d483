"""Normalises a command line into the actions that a plan could repeat.

A plan repeats their exact text, so lines are left alone where that would not be safe:
substitutions, here-documents, loops and conditions.
"""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from woodshed.core.checks import purpose_of
from woodshed.core.redaction import MARK
from woodshed.core.shell import Command
from woodshed.core.shell_tokens import tokens

_OPAQUE = re.compile(r"\$\(|<<|`|<\(|\n\[…\]\n|" + re.escape(MARK))
_ONLY_LOOKS = re.compile(
    r"(?:(?:git (?:status|diff|log|show|add|branch)|gh|grep|rg|ls|cat|find|head|tail|echo)\b"
    r"[^|;&\n>]*(?:(?:&&|\|) *|$))+"
)
"""Most lines, told without splitting them."""
_LINES = re.compile(r"""sed -n ['"]?\d+,\d+p['"]?""")
_CONTROL = {"for", "while", "until", "if", "case", "function", "{", "export", "source", "."}
_QUIETENING = {"2>&1", "2>/dev/null", ">/dev/null"}
_TRIMMERS = {"head", "tail", "cat", "less", "tee"}
_WRAPPER = re.compile(r"\w+=.*|time|timeout|env|nice|sudo|\d+[smh]?", re.DOTALL)
_SCRIPT = re.compile(r"[\w./-]+\.(?:py|sh|[cm]?[jt]s|rb|pl)")
_INTERPRETER = re.compile(r"python[\d.]*|node|bash|sh|ruby|perl|tsx|bun")
_CHORES = {"gh", "mkdir", "chmod", "kill", "pkill", "open", "curl", "wget", "ssh"}
_GIT_STEPS = {"fetch", "pull", "rebase", "merge", "stash", "bisect", "submodule", "lfs"}
_RUNNERS = {"run", "exec", "x", "dlx"}
_WITH_VALUE = {"--filter", "--cwd", "--cd", "--dir", "--prefix", "--name", "--project", "--with"}
_MAX_CHARS = 600

Words = tuple[str, ...]


class Statement(NamedTuple):
    stages: tuple[Words, ...]
    """Of its pipeline, without a last `head` or `tail`."""
    folder: str | None
    """Where an earlier `cd` in the line went."""
    name: str | None
    """The job that it does. None if it only looks, edits a file or keeps house."""
    checks: bool
    edits: bool

    @property
    def words(self) -> Words:
        return tuple(word for stage in self.stages for word in ("|", *stage))[1:]


@lru_cache(maxsize=1024)
def statements(line: str) -> tuple[Statement, ...]:
    """Those that do a job, edit a file or are a pipeline."""
    if len(line) > _MAX_CHARS or _ONLY_LOOKS.fullmatch(line) or _OPAQUE.search(line):
        return ()
    found: list[Statement] = []
    stages: list[list[str]] = [[]]
    folder = None
    for token in _split(line):
        if token == "|":
            stages.append([])
        elif token in ("&&", "||", ";", "\n") and all(stages):
            first = stages[0]
            if _steers(stages):
                return ()
            if first[0] == "cd" and len(first) == 2:
                folder = posixpath.join(folder or "", first[1].strip("\"'"))
            else:
                each = _statement(stages, folder)
                found += [each] if each.name or each.edits or len(each.stages) > 1 else []
            if token == "||":
                break  # What follows may never have run.
            stages = [[]]
        elif token in ("&", "|&"):
            return ()
        elif token not in _QUIETENING and token not in ("&&", "||", ";", "\n"):
            stages[-1].append(token)
    return tuple(found)


def _split(line: str) -> list[str]:
    """Words and operators, with a last `;`. Nothing if a quote or a bracket makes them unsure."""
    found: list[str] = []
    for token in tokens(line.replace("\\\n", " ")):
        if token["unclear"]:
            return []
        if token["redirect"]:
            found += token["redirect"].split(None, 1)
        elif token.lastgroup:
            found.append(token[0])
    return [*found, ";"]


def _steers(stages: list[list[str]]) -> bool:
    """It is a loop, a condition or a variable, so the rest of the line cannot run without it."""
    return any(stage[0] in _CONTROL or all("=" in word for word in stage) for stage in stages)


def _statement(stages: list[list[str]], folder: str | None) -> Statement:
    while len(stages) > 1 and (
        stages[-1][0] in _TRIMMERS or _LINES.fullmatch(" ".join(stages[-1]))
    ):
        stages.pop()
    first = stages[0]
    start = 0
    while start < len(first) - 1 and _WRAPPER.fullmatch(first[start]):
        start += 1
    # Operands never change the kind of job, and without them most commands are in the cache.
    job = _without_options(first[start:])
    head = tuple(word if len(word) < 40 else "…" for word in job[:4])
    name, checks, edits = _job(head, ">" in first or ">>" in first)
    if checks:
        stages = stages[:1]  # A filter would hide the check's exit status.
    return Statement(tuple(map(tuple, stages)), folder, name, checks, edits)


def _without_options(words: list[str]) -> list[str]:
    """`pnpm --filter web test` is `pnpm test`, and `conda run -n env ruff .` is `ruff .`."""
    place = 2 if words[1:2] and words[1] in _RUNNERS else 1
    if place == 2 and words[0] != "docker" and "--" in words[2:-1] and words[1] != "run":
        return words[words.index("--") + 1 :]
    rest = words[place:]
    if not rest or not (rest[0] in _WITH_VALUE or (rest[0] in ("-C", "-n") and words[0] != "sed")):
        return words
    while rest and rest[0][0] == "-":
        rest = rest[2:] if rest[0] in _WITH_VALUE or len(rest[0]) == 2 else rest[1:]
    if place == 2 and rest and "-n" in words[2:3]:
        return rest
    return (
        [*words[:place], *rest] if rest and rest[0][0].isalpha() and "/" not in rest[0] else words
    )


@lru_cache(maxsize=4096)
def _job(head: Words, writes: bool) -> tuple[str | None, bool, bool]:
    command = Command(head, writes=writes)
    name = command.name
    if command.edits or command.looks or command.program in _CHORES or "…" in name:
        return None, False, command.edits
    if command.program == "git" and _GIT_STEPS.isdisjoint(name):
        return None, False, False
    if len(name) == 1 and _INTERPRETER.fullmatch(command.program):
        if len(head) < 2 or not _SCRIPT.fullmatch(head[1]) or head[1].startswith("/tmp/"):
            return None, False, False  # A throwaway script.
        script = Command(head[1:])
        return f"{command.program} {script.program}", purpose_of(script) is not None, False
    if _SCRIPT.fullmatch(command.program):
        name = name[:1]  # A script's first word is as often an operand as a subcommand.
    elif len(name) == 3 and name[1] not in ("run", "exec", "-m", "compose"):
        name = name[:2]
    return " ".join(name), purpose_of(command) is not None, False

"""A command as an instruction gives it, and whether one that an agent ran is that command."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from woodshed.core import shell

Words = Sequence[str]

PROGRAMS = frozenset(
    "git gh npm npx pnpm yarn bun bunx node deno turbo nx make just mise task cargo rustup go "
    "gofmt golangci-lint python python3 pip pip3 uv uvx poetry pdm hatch pytest tox nox ruff black "
    "mypy pyright pre-commit conda docker docker-compose podman kubectl helm terraform dotnet mvn "
    "gradle bundle rake rails rspec composer php mix swift xcodebuild flutter dart cmake ctest "
    "bazel nix brew sudo rm grep rg find sed cat curl bash sh tsc eslint prettier "
    "vitest jest".split()
)
"""Taken for programs even where no run has used them."""

CHORES = frozenset("export set unset mkdir cp mv touch chmod ln source . test kill open".split())
"""Every run does these for its own reasons, so none shows that a line was followed."""

_RUN_IS_OPTIONAL = ("pnpm", "yarn", "mise")
_PLACEHOLDER = re.compile(
    r"[<\[{$…]|(?<!/)\.\.\.|^[A-Z_]{3,}$|path/to|\byour|\bmy[-_]|(?i:foo|xxx)"
)
_BRACKETS = re.compile(r"<[\w -]+>")
_VALUE_FLAGS = {"git": ("-C", "-c")}


def plain(words: Words) -> tuple[str, ...]:
    """One spelling for commands that are the same."""
    program, rest = words[0], list(words[1:])
    if program in ("bash", "sh") and rest and not rest[0].startswith("-"):
        program, *rest = rest
    while rest and rest[0] in (*_VALUE_FLAGS.get(program, ()), "--no-pager"):
        del rest[: 1 if rest[0] == "--no-pager" else 2]
    optional = program in _RUN_IS_OPTIONAL or (program == "npm" and rest[1:2] == ["test"])
    if optional and rest[:1] == ["run"]:
        del rest[0]
    return posixpath.normpath(program), *rest


def _flags(words: Words) -> set[str]:
    flags = set()
    for word in words:
        if re.fullmatch(r"-[a-zA-Z]{1,4}", word):
            flags |= {f"-{letter}" for letter in word[1:]}
        elif word.startswith("-") and word != "--":
            flags.add(word.partition("=")[0])
    return flags


def has_flag(words: Words, flag: str) -> bool:
    given = _flags(words)
    return _flags([flag]) <= given or (flag == "--force" and "-f" in given)


@dataclass(frozen=True)
class Written:
    text: str
    command: shell.Command

    @cached_property
    def words(self) -> tuple[str, ...]:
        return plain(self.command.values)

    @cached_property
    def name(self) -> tuple[str, ...]:
        """The program and its subcommands."""
        rest = shell.Command(self.words).name[1:]
        return (self.words[0], *rest) if self.words[1 : len(rest) + 1] == rest else self.words[:1]

    @cached_property
    def is_whole(self) -> bool:
        """It holds nothing that the reader is meant to fill in."""
        return not any(map(_PLACEHOLDER.search, self.words))

    @cached_property
    def _arguments(self) -> list[str]:
        rest = self.words[len(self.name) :]
        return [each for each in rest if not each.startswith("-") and not _PLACEHOLDER.search(each)]

    def is_run_by(self, words: Words) -> bool:
        """With all its flags and arguments, and perhaps more."""
        if not self.is_named_by(words):
            return False
        given = {each.rstrip("/") for each in words}
        return all(each.rstrip("/") in given for each in self._arguments) and all(
            has_flag(words, flag) for flag in self.words if flag.startswith("-")
        )

    def is_named_by(self, words: Words) -> bool:
        return tuple(words[: len(self.name)]) == self.name

    @cached_property
    def job(self) -> frozenset[str]:
        """Words that another way of doing the same would probably hold."""
        last = posixpath.basename(self.name[-1])
        if last in ("run", "exec") or (len(self.name) == 1 and self.words[1:2] == ("-m",)):
            last = posixpath.basename(self.words[-1])
        return frozenset(re.split(r"[:_-]", last.partition(".")[0] or last))


def written_in(text: str, programs: Collection[str]) -> list[Written]:
    """The commands of a code span or a line of code. Empty unless it starts with a program."""
    line = re.sub(r"\s+#.*", "", text.removeprefix("$ ")).strip()
    first = next((word for word in line.split() if "=" not in word), "")
    script = first.startswith("./") or re.fullmatch(r"[\w./-]+/[\w-]+\.sh", first)
    if not (first in programs or first == "cd" or script) or len(line) > 300:
        return []
    commands = shell.parse(_BRACKETS.sub("…", line))
    kept = [e for e in commands if not (e.nested or e.piped or e.program in ("cd", "echo"))]
    kept = [each for each in kept if each is kept[0] or not each.looks]
    return [Written(line if len(commands) == 1 else each.text, each) for each in kept]

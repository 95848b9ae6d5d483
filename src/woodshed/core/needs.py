"""What a component can ask of a client. The component says what, and each client says where."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from woodshed.core.text import one_line


@dataclass(frozen=True, kw_only=True)
class Skill:
    """An Agent Skill."""

    name: str
    files: Mapping[str, str]
    """Text by path within the skill's folder, `SKILL.md` among them."""

    @classmethod
    def of(cls, name: str, description: str, body: str) -> Self:
        # A JSON string is valid YAML. Clients refuse angle brackets, and some split at `---`.
        plain = re.sub(r"[<>]|-(?=--)", "", one_line(description, 1000))
        header = f"name: {name}\ndescription: {json.dumps(plain, ensure_ascii=False)}"
        return cls(name=name, files={"SKILL.md": f"---\n{header}\n---\n\n{body}\n"})


@dataclass(frozen=True, kw_only=True)
class SlashCommand:
    """A prompt that the user calls by name."""

    name: str
    description: str
    prompt: str


@dataclass(frozen=True, kw_only=True)
class DataFile:
    """A file under `.woodshed/`, in the repository or else in the home, for us to read back."""

    name: str
    text: str

    @classmethod
    def of_fields(cls, name: str, fields: Mapping[str, Any]) -> Self:
        """JSON with a field on each line, which reads well in a diff."""
        lines = (f'  "{k}": {json.dumps(v, ensure_ascii=False)}' for k, v in fields.items())
        return cls(name=name, text="{\n" + ",\n".join(lines) + "\n}\n")


@dataclass(frozen=True, kw_only=True)
class ChangedLines:
    """Other lines in the place of some in an instruction file."""

    path: str
    old: str
    new: str


class Moment(StrEnum):
    PROMPT = "prompt"
    BEFORE_SHELL = "before_shell"
    PERMISSION = "permission"
    AFTER_TOOL = "after_tool"
    AFTER_SHELL = "after_shell"
    AFTER_WORK = "after_work"
    """After a shell command or a change to a file."""
    STOP = "stop"


@dataclass(frozen=True, kw_only=True)
class Hook:
    """A call of `woodshed-hook`. Components that need the same one share it."""

    moment: Moment
    job: str
    """`guard`, `hint`, `check`, `examples` or `capture`."""


@dataclass(frozen=True, kw_only=True)
class CommandRule:
    """Lets the shell commands that start with some words run unasked, or forbids them."""

    words: tuple[str, ...]
    allow: bool


@dataclass(frozen=True, kw_only=True)
class AllowedCommand:
    """Lets exactly one command line run unasked, for this user. Most clients only know prefixes."""

    line: str


@dataclass(frozen=True, kw_only=True)
class McpServer:
    name: str
    command: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Option:
    """A value in one client's JSON settings, in that client's own words."""

    client: str
    keys: tuple[str, ...]
    value: Any
    in_list: bool = False


Need = (
    Skill
    | SlashCommand
    | DataFile
    | ChangedLines
    | Hook
    | CommandRule
    | AllowedCommand
    | McpServer
    | Option
)

"""A setting: one client option from a short list, with a value that is checked."""

import re
from enum import StrEnum

from woodshed.core.components.base import BaseComponent
from woodshed.core.needs import AllowedCommand, Need

EXACT_RULE_CLIENT = "claude-code"
"""The other clients allow by prefix only, which would let any arguments through."""

_PLAIN_COMMAND = re.compile(r"[\w./@:=+,-]+(?: [\w./@:=+,-]+)*", re.ASCII)
_MAX_CHARS = 160


class SettingName(StrEnum):
    """All that Woodshed may ever change in a client's settings."""

    ALLOW_COMMAND = "allow_command"
    """Run this exact command line without asking."""


def is_plain_command(line: str) -> bool:
    """One command with nothing that a shell or a permission rule would expand."""
    return len(line) <= _MAX_CHARS and _PLAIN_COMMAND.fullmatch(line) is not None


class Setting(BaseComponent, frozen=True, kw_only=True, tag="setting"):
    name: SettingName
    value: str

    def __post_init__(self) -> None:
        if not is_plain_command(self.value):
            raise ValueError(f"Only one plain command can be allowed, not {self.value!r}.")

    def needs(self) -> tuple[Need, ...]:
        return (AllowedCommand(line=self.value),)

    def describe(self) -> str:
        return f"Run exactly `{self.value}` without asking for permission."

"""Reads the history files of bash, zsh and fish. They tell no folder and no exit status."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from woodshed.core.errors import WoodshedError
from woodshed.core.machine import Machine
from woodshed.integrations.documents import decode

_ZSH = re.compile(r"(?s): *(\d{9,10}):\d+;(.*)")
_BASH_TIME = re.compile(r"#(\d{9,10})")
_FISH = re.compile(r"^- cmd: (.*)(?:\n +when: (\d{9,10})\b)?", re.MULTILINE)


class Typed(NamedTuple):
    command: str
    at: datetime | None


def locations(machine: Machine) -> list[Path]:
    paths = [
        machine.folder("HISTFILE", ".bash_history"),
        machine.home / ".bash_history",
        machine.folder("ZDOTDIR", "") / ".zsh_history",
        machine.folder("XDG_DATA_HOME", ".local/share") / "fish/fish_history",
    ]
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def read(path: Path) -> Iterator[Typed]:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise WoodshedError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        text = decode(raw)
    except UnicodeDecodeError:
        # zsh writes some bytes as 0x83 and the byte with one bit flipped.
        unescaped = re.sub(rb"(?s)\x83(.)", lambda match: bytes([match[1][0] ^ 32]), raw)
        text = unescaped.decode(errors="replace")
    text = text.replace("\r\n", "\n").replace("\0", "")
    if not text.startswith("- cmd: "):
        yield from _lines(text)
        return
    for command, seconds in _FISH.findall(text):
        plain = re.sub(r"\\([n\\])", lambda m: "\n" if m[1] == "n" else "\\", command)
        yield Typed(plain, _time(seconds))


def _lines(text: str) -> Iterator[Typed]:
    at = None
    for line in re.split(r"(?<!\\)\n", text):
        if stamp := _BASH_TIME.fullmatch(line):
            at = _time(stamp[1])
        elif entry := _ZSH.fullmatch(line):
            yield Typed(entry[2].replace("\\\n", "\n"), _time(entry[1]))
        elif line.strip():
            yield Typed(line, at)


def _time(seconds: str) -> datetime | None:
    return datetime.fromtimestamp(int(seconds), UTC) if seconds else None

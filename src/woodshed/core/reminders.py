"""Tells when a hint or a check applies. It runs in the hook, so it has no parser to load."""

import re
from fnmatch import fnmatchcase

from woodshed.core.guards import NUMBER, OPEN, fits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HINTED = "Woodshed knows this error"
REMINDED = "Woodshed has a reminder"

_MAX_CHARS = 200_000
_READERS = ("cat", "grep", "rg", "sed", "head", "tail", "less", "echo", "git", "gh", "woodshed")


def hint_message(cures: list[str]) -> str:
    return "\n".join(f"{HINTED}: {cure}" for cure in cures)


def check_message(reminders: list[str], at_finish: bool) -> str:
    way_out = "say so and stop" if at_finish else "run your command again: it will go through"
    lines = [f"{REMINDED}:", *(f"- {each}" for each in reminders)]
    return "\n".join([*lines, f"If it does not apply, or the user said otherwise, {way_out}."])


def duties(check: "dict[str, Any]") -> dict[str, list[list[str]]]:
    """By a name for each thing that a check wants done: the commands, any of which does it."""
    groups = [[each] for each in check["words"]] if check.get("needs_all") else [check["words"]]
    return {f"{check['text']} {number}": group for number, group in enumerate(groups)}


def calls_for(check: "dict[str, Any]", path: str) -> bool:
    """Whether a change to this file, named from the root, makes the check due."""
    exempt = check.get("exempt")
    return concerns(path, check["after"]) and not (exempt and concerns(path, exempt))


def holds_error(output: str, error: str) -> bool:
    """In `error`, `…` stands for any text on the same line and `<n>` for a number."""
    pieces = [
        re.compile(r"\d{1,20}".join(map(re.escape, piece.strip().split(NUMBER))))
        for piece in error.split(OPEN)
        if piece.strip()
    ]
    if len(output) > _MAX_CHARS:
        output = output[: _MAX_CHARS // 2] + "\n" + output[-_MAX_CHARS // 2 :]
    for line in re.sub(r"\x1b\[[\d;]*m", "", output).splitlines() if pieces else ():
        rest = " ".join(line.split())
        for piece in pieces:
            if not (found := piece.search(rest)):
                break
            rest = rest[found.end() :]
        else:
            return True
    return False


def runs_any(script: str, shapes: list[list[str]]) -> bool:
    """Wherever it stands in the line, since a needless reminder costs more than a missed one."""
    return any(fits(words, [OPEN, *shape]) for words in _commands(script) for shape in shapes)


def only_reads(script: str) -> bool:
    """Then an error in its output may be one that it quotes."""
    return all(words[0] in (*_READERS, "cd") for words in _commands(script))


def concerns(path: str, patterns: list[str]) -> bool:
    """`*` crosses folders, and a pattern with no `/` names a file in any folder."""
    name = path.rpartition("/")[2]
    return not patterns or any(
        fnmatchcase(path if "/" in each else name, each.replace("**/", "*")) for each in patterns
    )


def _commands(script: str) -> list[list[str]]:
    parts = re.split(r"[;&|\n()]", re.sub(r"\d?>&\d", "", script[:_MAX_CHARS]))
    return [[word.strip("'\"") for word in part.split()[:200]] for part in parts if part.strip()]

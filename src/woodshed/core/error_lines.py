"""Shortens a command's output without losing the lines that say what went wrong."""

import re

from woodshed.core import shell
from woodshed.core.events import ToolCall
from woodshed.core.text import GAP, excerpt, printable

_CLUES = re.compile(
    r"error|fail|fatal|panic|exception|err!|not found|no such|denied|refused|cannot |could not "
)
_ERROR = re.compile(
    r"(?<![\w/.-])(?i:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)? ?:|[a-z](?:Error|Exception): "
    r"|\b(?:ERROR|FATAL|FAIL|FAILED)\b|npm (?:ERR!|error) \S|^\s*(?:Failed to|Cannot|Could not) "
    r"|: command not found|No such file or directory|Permission denied|Connection refused"
)
_WARNING = re.compile(r"(?i)\bwarn(?:ing)?\b")
_VARYING = re.compile(r"\S*[/\\]\S*|\d+")
_MASKS = re.compile(r"[|;\n]")
_LINE_CHARS = 400
_MAX_LINES = 200
_SEARCHED_CHARS = 1_000_000


def hides_errors(call: ToolCall) -> bool:
    """Whether a command printed errors, and a pipe or a later command took its exit status."""
    if not call.command or not _MASKS.search(call.command) or not _error_lines(call.output or ""):
        return False
    return any(each.masked and not (each.looks or each.piped) for each in shell.parse(call.command))


def _error_lines(output: str) -> list[str]:
    """One line for each different error, in order."""
    output = output[:_SEARCHED_CHARS]
    if not _CLUES.search(output.lower()):
        return []
    found: dict[str, str] = {}
    for line in output.split("\n"):
        if not _CLUES.search(line.lower()):
            continue
        start = printable(line[: 2 * _LINE_CHARS])
        error = _ERROR.search(start)
        if error and not _WARNING.search(start, 0, error.start()):
            found.setdefault(_VARYING.sub("", start), line)
            if len(found) == _MAX_LINES:
                break
    return list(found.values())


def error_excerpt(output: str, limit: int) -> str:
    """Like `excerpt`, but up to half of it goes to the errors that the cut would lose."""
    half, room = limit // 2, limit // 2 - 2 * len(GAP)
    ends = output[:half] + GAP + output[-half:]
    lines = _error_lines(output) if len(output) > limit else []
    if all(line in ends for line in lines):
        return excerpt(output, limit)
    # The first error is most often the cause, and the last the verdict.
    ends, kept = output[: half // 2] + GAP + output[-(half // 2) :], dict[int, str]()
    lost = [line for line in lines if line not in ends]
    for index in dict.fromkeys((0, len(lost) - 1, *range(len(lost)))):
        line = excerpt(lost[index], _LINE_CHARS).replace(GAP, " … ")
        if len(line) < room:
            kept[index], room = line, room - len(line) - 1
    middle = "\n".join(kept[index] for index in sorted(kept))
    head, _, tail = excerpt(output, limit - len(middle) - 3 * len(GAP)).partition(GAP)
    return GAP.join(filter(None, (head, middle, tail)))

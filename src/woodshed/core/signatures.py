"""Known kinds of error, recognised by what programs print."""

import re
from dataclasses import dataclass
from enum import StrEnum

from woodshed.core.checks import failure_summary
from woodshed.core.clues import Clues
from woodshed.core.events import Status, ToolCall
from woodshed.core.guards import BLOCKED
from woodshed.core.text import GAP, one_line


class ErrorType(StrEnum):
    COMMAND_NOT_FOUND = "command not found"
    UNKNOWN_TASK = "unknown task or subcommand"
    BAD_OPTION = "bad option or argument"
    MISSING_MODULE = "missing module"
    SHELL_SYNTAX = "shell syntax"
    SERVICE_DOWN = "local service down"
    OUTAGE = "network or service outage"
    CONFLICT = "merge conflict"
    PERMISSION = "permission denied"
    CODE_ERROR = "error in the code"
    FAILED_CHECK = "failed test or check"
    MISSING_PATH = "missing file"
    UNREAD_FILE = "edit before read"
    STALE_EDIT = "edit did not apply"
    TIMEOUT = "timeout"
    SILENT = "no match or no message"
    REJECTED = "rejected by the user"
    COLLATERAL = "cancelled with a sibling"
    GUARDED = "stopped by a guard"
    OTHER = "other"


@dataclass(frozen=True)
class Signature:
    type: ErrorType
    message: str
    """The line that tells."""
    subject: str | None = None
    """The command, module or path that it is about."""


_E = ErrorType
_SHELL = r"(?:\S*sh|\(eval\)|env|\S+\.\w+)(?::\d+|: line \d+|: \d+)?: (?:eval: )?(?:line \d+: )?"
_LOCAL = r"(?:localhost|127\.0\.0\.1|::1\b|\.sock\b)"
_REFUSED = "(?:ECONNREFUSED|connection refused)"

# The first that matches wins: a cause comes before the symptoms that it brings with it.
_PATTERNS = [
    (kind, re.compile(pattern))
    for kind, pattern in [
        (_E.GUARDED, BLOCKED),
        (_E.UNREAD_FILE, r"File has not been read yet"),
        (_E.STALE_EDIT, r"String to replace not found|matches of the string|old_string"),
        (_E.STALE_EDIT, r"has been modified since"),
        (_E.STALE_EDIT, r"apply_patch verification failed|SEARCH/REPLACE|patch failed"),
        (_E.COMMAND_NOT_FOUND, rf"^{_SHELL}command not found: (\S+)"),
        (_E.COMMAND_NOT_FOUND, r"(?:^|: )([^\s:]+): command not found"),
        (_E.COMMAND_NOT_FOUND, rf"^{_SHELL}([^\s:/]+): not found"),
        (_E.COMMAND_NOT_FOUND, r"'([^'\s]+)' is not recognized as"),
        (_E.COMMAND_NOT_FOUND, r"^\S*env: ['‘]?([^\s:'’/]+)['’]?: No such file"),
        (_E.SHELL_SYNTAX, rf"^{_SHELL}no matches found"),
        (_E.SHELL_SYNTAX, rf"^{_SHELL}(?:-c: line \d+: )?(?:[Ss]yntax error|unexpected EOF)"),
        (_E.SHELL_SYNTAX, rf"^{_SHELL}.*(?:parse error|bad substitution|read-only variable)"),
        (_E.UNKNOWN_TASK, r"(?i)missing script"),
        (_E.UNKNOWN_TASK, r"No rule to make target"),
        (_E.UNKNOWN_TASK, r"(?i)(?:unknown|no such|unrecognized) (?:sub)?command"),
        (_E.UNKNOWN_TASK, r"is not a \w+ command"),
        (_E.UNKNOWN_TASK, r"(?i)\b(?:script|task|command|agent type) ['\"].*not found"),
        (_E.UNKNOWN_TASK, r"(?i)no task \S+ found|does not contain recipe|unknown skill"),
        (
            _E.BAD_OPTION,
            r"(?:[Uu]nknown|[Uu]nrecogni[sz]ed|[Ii]nvalid|[Ii]llegal|[Uu]nexpected|No such) "
            r"(?:shorthand )?(?:option|flag|argument|switch|JSON field)|flag provided but not"
            r"|InputValidationError",
        ),
        (_E.MISSING_MODULE, r"No module named '?([\w.]+)"),
        (_E.MISSING_MODULE, r"Error.*Cannot find (?:module|package) '([^']+)"),
        (_E.MISSING_MODULE, r"cannot load such file -- (\S+)"),
        (_E.SERVICE_DOWN, r"Cannot connect to the Docker daemon"),
        (_E.SERVICE_DOWN, rf"(?i){_LOCAL}.*{_REFUSED}|{_REFUSED}.*{_LOCAL}"),
        (_E.SERVICE_DOWN, rf"Failed to connect to {_LOCAL}"),
        (_E.CONFLICT, r"^CONFLICT \(|resolving the conflicts|fix conflicts"),
        (_E.CONFLICT, r"would be overwritten by"),
        (_E.CONFLICT, r"\[rejected\].*(?:non-fast-forward|fetch first|stale info)"),
        (
            _E.OUTAGE,
            r"Could not resolve host|ENOTFOUND|EAI_AGAIN|ECONNRESET|ECONNREFUSED|ETIMEDOUT"
            r"|[Cc]onnection (?:reset|refused|timed out|closed by)|Operation timed out"
            r"|Temporary failure in name|Network is unreachable|TLS handshake timeout|i/o timeout"
            r"|[Rr]ate.limit (?:exceeded|reached)|Too Many Requests|Service Unavailable|Bad Gateway"
            r"|Gateway Time-?out|Internal Server Error|[Tt]emporarily unavailable|Bad credentials"
            r"|(?:HTTP|[Ss]tatus|[Ee]rror|code)(?: code)?:? E?(?:401|429|50[0234]|529)\b"
            r"|error connecting to|No space left on device|index\.lock|[Tt]ry again later",
        ),
        (
            _E.CODE_ERROR,
            r"^\s*(?:E\s+)?(?:Syntax|Indentation|Name|Type|Attribute|Assertion|Reference)Error\b"
            r"|error TS\d+|^error\[E\d+\]|^(?:\[\S+\] )?\S+\.\w+:\d+(?::\d+)?: ",
        ),
        (_E.PERMISSION, r"[Pp]ermission denied|EACCES"),
        (_E.PERMISSION, r"Operation not permitted"),
        (
            _E.MISSING_PATH,
            r"(?i)no such file or directory[:,] (?:\w+ )?'?([^\s']+)",
        ),
        (
            _E.MISSING_PATH,
            r"(?i)['‘]?([^\s:'‘’]+)['’]?: (?:\[Errno 2\] )?no such file",
        ),
        (_E.MISSING_PATH, r"(?:File|Path|Directory) does not exist"),
    ]
]
_CLUES = Clues(pattern.pattern for _, pattern in _PATTERNS)

_TELLING = re.compile(
    r"error|fatal|fail|cannot|can't|could not|couldn't|unable|invalid|not found|denied|missing"
    r"|required|must|refus|deprecated|not (?:set|allowed|supported|a )|unsupported|unknown"
)
_NOISE = re.compile(
    r"(?i)^\s*(?:warning\b|npm warn|hint:|note:|at |traceback|file \"|[>$+] |\[\S+\] \$ |\[…\]"
    r"|exit (?:code|status)|.{0,30}task failed|.{0,12}(?:a complete log|ELIFECYCLE|code E[A-Z]+$)"
    r"|make(?:\[\d+\])?: \*\*\*.*Error \d+|error: (?:script|recipe) .*(?:exited|failed)"
    r"|error command failed with exit|npm (?:error|ERR!)\s*$)"
)
_RAISED = re.compile(r"(?:E\s+)?[\w.]+(?:Error|Exception): ")
_MAX_LINE = 400


def signature_of(call: ToolCall) -> Signature:
    """Why a call failed, as far as its output tells."""
    if call.rejected:
        return Signature(_E.REJECTED, "rejected by the user")
    if call.collateral:
        return Signature(_E.COLLATERAL, "a parallel call failed")
    if call.status is Status.TIMEOUT:
        return Signature(_E.TIMEOUT, "timed out")
    return read_output(call.output or "")


def read_output(output: str) -> Signature:
    lines = [line[:_MAX_LINE] for line in output.replace(GAP, "\n").split("\n") if line.strip()]
    summary = failure_summary(output)
    for index in _CLUES.found_in(output):
        kind, pattern = _PATTERNS[index]
        if summary and kind in (_E.PERMISSION, _E.MISSING_PATH):
            continue
        for line in lines:
            if match := pattern.search(line):
                return Signature(kind, one_line(line), match[1] if pattern.groups else None)
    telling = _telling_line(lines)
    if summary and not _NOISE.match(summary):
        return Signature(_E.FAILED_CHECK, telling or summary)
    if telling is None and lines:
        telling = next((one_line(line) for line in lines[::-1] if not _NOISE.match(line)), None)
    return Signature(_E.OTHER, telling) if telling else Signature(_E.SILENT, "no message")


def _telling_line(lines: list[str]) -> str | None:
    raised = [line for line in lines if ": " in line and _RAISED.match(line)]
    if raised:
        return one_line(re.sub(r"^E\s+", "", raised[-1]))
    telling = (line for line in lines if tells_of_error(line) and not _NOISE.match(line))
    return next(map(one_line, telling), None)


def tells_of_error(line: str) -> bool:
    return _TELLING.search(line.lower()) is not None


_VARYING = [
    (re.compile(pattern), placeholder)
    for pattern, placeholder in [
        (rf"^{_SHELL}", ""),
        (r"^(?:\[\S+\] )+", ""),
        (r"\b\d{4}[-/]\d\d[-/]\d\d[T ]?[\d:.,_]*Z?", "<time>"),
        (r"\b\w+://\S+", "<url>"),
        (r"(?:[A-Za-z]:|~|\.{1,2})?(?:[\w@.+-]*[/\\])+[\w@.+-]+/?", "<path>"),
        (r"\b(?=[a-f-]*\d)[0-9a-f-]{7,}\b", "<id>"),
        (r"(?<![A-Za-z_\d])\d+(?:\.\d+)*", "<n>"),
    ]
]


def normalise(message: str) -> str:
    """A message without what differs each time it is printed: paths, ids, numbers and times."""
    for pattern, placeholder in _VARYING:
        message = pattern.sub(placeholder, message)
    return message[:200]

"""Finds the line of a call's output that holds the error, and the known cause of it."""

import re
from dataclasses import dataclass

from woodshed.core.causes.catalogue import SHELL_PREFIX, Catalogue, Cause, built_in
from woodshed.core.causes.error_types import ErrorType
from woodshed.core.checks import failure_summary
from woodshed.core.events import Status, ToolCall
from woodshed.core.text import GAP, one_line

__all__ = [
    "ErrorType",
    "Signature",
    "normalise",
    "read_output",
    "signature_of",
    "signatures_in",
    "tells_of_error",
]


@dataclass(frozen=True)
class Signature:
    type: ErrorType
    message: str
    """The line that holds the error."""
    subject: str | None = None
    """The command, module or path that it is about."""
    cause: Cause | None = None


_E = ErrorType
_TELLING = re.compile(
    r"error|fatal|fail|cannot|can't|could not|couldn't|unable|invalid|not found|denied|missing"
    r"|required|must|refus|deprecated|not (?:set|allowed|supported|configured|a )|unsupported"
    r"|unknown|blocked"
)
_NOISE = re.compile(
    r"(?i)^\s*(?:warning\b|npm warn|hint:|note:|at |traceback|file \"|[>$+] |\[…\]|#+ |error:?$"
    r"|exit (?:code|status)|.{0,30}task failed|.{0,12}(?:a complete log|ELIFECYCLE|code E[A-Z]+$)"
    r"|make(?:\[\d+\])?: \*\*\*.*Error \d+|error: (?:script|recipe) .*(?:exited|failed)"
    r"|error command failed with exit|npm (?:error|ERR!)\s*$|.*\(see above for error\)"
    r"|script error:$|\d+:\d+\s+warning |(?:compiling|downloading|checking) \S+ v\d)"
)
_RUNNER_PREFIX = re.compile(
    r"\[[a-z][\w:.-]*\] |@?[\w./-]+:(?:test|build|lint|typecheck)[\w:-]*: "
    r"|@[\w./-]+ [\w:-]+: |[\w-]+-\d+ +\| "
)
_NO_ERROR = re.compile(
    r"[✓✔√]|\((?:pass|skip)\)|ok \d|PASS\b|--- PASS|=== RUN|test \S+ \.\.\. ok|\S+::\S+ PASSED"
    r"|>? ?\d+ +[|│]|throw new |raise \w"
    r"|\S*/\.(?:z(?:shrc|shenv|profile|login)|bashrc|bash_profile|profile):"
)
"""A test that passed, the source that is shown beside an error, and a shell's start-up files."""
_RAISED = re.compile(r"(?:E\s+)?[\w.]+(?:Error|Exception): ")
_STATED = re.compile(r"(?i)(?:[\w.-]+:? )?(?:error|fatal|panic)\b.{8}")
_MAX_LINE = 400


def signature_of(call: ToolCall, catalogue: Catalogue | None = None) -> Signature:
    """Why a call failed, as far as its output tells."""
    if call.rejected:
        return Signature(_E.REJECTED, "rejected by the user")
    if call.collateral:
        return Signature(_E.COLLATERAL, "a parallel call failed")
    if call.status is Status.TIMEOUT:
        return Signature(_E.TIMEOUT, "timed out")
    return signatures_in(call.output or "", call.command, catalogue)[0]


def read_output(output: str) -> Signature:
    return signatures_in(output)[0]


def signatures_in(
    output: str, command: str | None = None, catalogue: Catalogue | None = None
) -> list[Signature]:
    """At least one, and one for each line with a known cause. The most telling is first."""
    catalogue = catalogue or built_in()
    lines = _lines(output)
    summary = failure_summary(output)
    found: dict[str, Signature] = {}
    for cause, line, subject in catalogue.matches(catalogue.suspects(output), lines, command):
        # Tests about files and permissions print these errors on purpose.
        expected = cause.type in (_E.PERMISSION, _E.MISSING_PATH) and not cause.title
        if cause.trusted or not (summary and expected):
            found.setdefault(line, Signature(cause.type, one_line(line), subject, cause))
    return list(found.values()) or [_unknown(lines, summary)]


def _lines(output: str) -> list[str]:
    lines = []
    for line in output.replace(GAP, "\n").split("\n"):
        line = line[:_MAX_LINE].strip()
        if prefix := _RUNNER_PREFIX.match(line):
            line = line[prefix.end() :].lstrip()
        if line and not _NO_ERROR.match(line):
            lines.append(line)
    return lines


def _unknown(lines: list[str], summary: str | None) -> Signature:
    telling = _telling_line(lines)
    if summary and not _NOISE.match(summary):
        return Signature(_E.FAILED_CHECK, telling or summary)
    if telling is None:
        telling = next((one_line(line) for line in lines[::-1] if not _NOISE.match(line)), None)
    return Signature(_E.OTHER, telling) if telling else Signature(_E.SILENT, "no message")


def _telling_line(lines: list[str]) -> str | None:
    raised = [line for line in lines if ": " in line and _RAISED.match(line)]
    if raised:
        return one_line(re.sub(r"^E\s+", "", raised[-1]))
    telling = [line for line in lines if tells_of_error(line) and not _NOISE.match(line)]
    return next(map(one_line, [*filter(_STATED.match, telling), *telling]), None)


def tells_of_error(line: str) -> bool:
    return _TELLING.search(line.lower()) is not None


_VARYING = [
    (re.compile(pattern), placeholder)
    for pattern, placeholder in [
        (rf"^{SHELL_PREFIX}", ""),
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

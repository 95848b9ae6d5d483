"""Which tools keep failing and how, and the work that this calls for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta

from woodshed.core import shell
from woodshed.core.components.request import Priority, Request, Work
from woodshed.core.events import Action, Status, ToolCall
from woodshed.core.proposals import Proposal
from woodshed.core.records import Record, fingerprint
from woodshed.core.runs import Run
from woodshed.core.settings import Section
from woodshed.core.signatures import ErrorType, signature_of
from woodshed.core.text import code, count, excerpt, one_line

REPORTED = 10
REQUESTED = 5

_HIGH, _MEDIUM, _BUILD = 10, 5, 8
"""Numbers of failures."""
_MIN_RUNS = 2
_SAID = {
    "timeout": re.compile(r"(?i)\btime(?:d)?[ _-]?out\b|deadline exceeded"),
    "rate limit": re.compile(r"(?i)rate[ _-]?limit|too many requests|\b429\b"),
    "denial": re.compile(r"(?i)\bdenied\b|\bforbidden\b|\bunauthori[sz]ed\b"),
}
_MODES = {
    ErrorType.TIMEOUT: "timeout",
    ErrorType.REJECTED: "denial",
    ErrorType.PERMISSION: "denial",
    ErrorType.OUTAGE: "outage",
    ErrorType.SERVICE_DOWN: "outage",
    ErrorType.COMMAND_NOT_FOUND: "missing program",
    ErrorType.BAD_OPTION: "bad argument",
}
_CHANGES = {
    "timeout": "Do the work in smaller parts or in the background, with a limit that fits it.",
    "rate limit": "Space the calls out, cache their results, and retry with growing waits.",
    "outage": "Check that the service is up, retry with growing waits, and say so if it is not.",
    "denial": "Decide whether agents may do this. Then grant it, or say why not in the refusal.",
    "missing program": "Install the program where agents work, or stop pointing them to it.",
    "bad argument": "Make its description and its error message name the valid arguments.",
    "error": "Handle this error in the tool, and have its message say what to do next.",
}


class FailingTool(Record, frozen=True, kw_only=True):
    tool: str
    mode: str
    count: int
    runs: tuple[str, ...]
    calls: int
    """All of that tool, failed or not."""
    message: str


class Suggestion(Section, frozen=True, kw_only=True):
    """A change that a run's reflection puts forward."""

    title: Annotated[str, Meta(pattern=r"\S", max_length=200)]
    type: Work = Work.TOOL_IMPROVEMENT
    evidence: str = ""
    change: str = ""
    expected_impact: str = ""


class Pass(Record, frozen=True, kw_only=True):
    runs: int
    tool_calls: int
    success_rate: float | None
    top_failures: tuple[FailingTool, ...]
    proposals: tuple[Proposal, ...]
    """The requests that wait, the most pressing first."""


def failing_tools(calls: Iterable[tuple[Run, ToolCall]]) -> list[FailingTool]:
    """Most failures first. A red test or a search with no match is a tool that works."""
    totals: dict[str, int] = defaultdict(int)
    groups: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for run, call in calls:
        tool = _tool_of(call)
        totals[tool] += 1
        if call.failed and (found := _mode_of(call)):
            groups[tool, found[0]].append((run.root, found[1]))
    failing = (
        FailingTool(
            tool=tool,
            mode=mode,
            count=len(seen),
            runs=tuple(sorted({run for run, _ in seen})),
            calls=totals[tool],
            message=one_line(seen[0][1], 160),
        )
        for (tool, mode), seen in groups.items()
    )
    return sorted(failing, key=lambda each: (-each.count, each.tool, each.mode))


def requests_for(failing: Iterable[FailingTool]) -> Iterator[tuple[FailingTool, Request]]:
    for each in (each for each in failing if len(each.runs) >= _MIN_RUNS):
        # A new tool must never be the way round a refusal.
        build = each.count >= _BUILD and each.mode != "denial"
        tool, change = code(each.tool), _CHANGES[each.mode]
        priority = Priority.MEDIUM if each.count >= _MEDIUM else Priority.LOW
        request = Request(
            id=fingerprint("request", each.tool, each.mode),
            type=Work.NEW_TOOL if build else Work.TOOL_IMPROVEMENT,
            priority=Priority.HIGH if each.count >= _HIGH else priority,
            title=f"Build a tool for the job on which {tool} fails ({each.mode})"
            if build
            else f"Improve how {tool} handles this failure: {each.mode}",
            evidence=f"{tool} failed {count(each.count, 'time')} by {each.mode}, in "
            f"{count(len(each.runs), 'run')}. The latest said {code(each.message)}.",
            proposed_change=f"Replace these calls with a tool for that one job. {change}"
            if build
            else change,
            expected_impact=f"Up to {each.count} fewer failures in its {count(each.calls, 'call')} "
            f"({each.count / each.calls:.0%}).",
        )
        yield each, request


def request_of(suggestion: Suggestion) -> Request:
    """Titles that differ only in case and punctuation are one request."""

    def told(text: str) -> str:
        return one_line(excerpt(text, 600))

    title = told(suggestion.title)
    return Request(
        id=fingerprint("suggestion", re.findall(r"\w+", title.casefold())),
        type=suggestion.type,
        priority=Priority.MEDIUM,
        title=title,
        evidence=f"An agent suggested it. {told(suggestion.evidence)}".strip(),
        proposed_change=told(suggestion.change) or title,
        expected_impact=told(suggestion.expected_impact) or "Not stated.",
    )


def _tool_of(call: ToolCall) -> str:
    """For a shell, the line's one job: with more, it is not known which failed."""
    if call.action is not Action.SHELL or not call.command:
        return call.tool
    commands = [each for each in shell.parse(call.command) if not each.piped and not each.nested]
    jobs = {" ".join(each.name) for each in commands if not each.looks}
    return jobs.pop() if len(jobs) == 1 else call.tool


def _mode_of(call: ToolCall) -> tuple[str, str] | None:
    signature = signature_of(call)
    if call.status is Status.INTERRUPTED:
        return None
    if signature.type in (ErrorType.OTHER, ErrorType.OUTAGE):
        for mode, said in _SAID.items():
            if said.search(signature.message):
                return mode, signature.message
    if signature.type is ErrorType.OTHER and call.action is Action.OTHER:
        return "error", signature.message
    # To turn down a plan or a question is to answer it.
    if signature.type is ErrorType.REJECTED and re.search(r"(?i)plan|question", call.tool):
        return None
    return (_MODES[signature.type], signature.message) if signature.type in _MODES else None

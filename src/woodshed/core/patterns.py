"""The pattern format: what a team writes in `.woodshed/patterns/NAME.toml`."""

import re
from datetime import timedelta
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import asdict

from woodshed.core.events import Actor, Status
from woodshed.core.findings import Severity
from woodshed.core.settings import Section

EventName = Literal["command", "tool_call", "message", "permission_prompt", "file_change"]
Text = Annotated[str, Meta(min_length=1, max_length=1000)]

EXPRESSIONS = ("tool", "command", "output", "path", "text")
TUNABLE = ("enabled", "window", "threshold", "min_runs", "severity", "recommendation")

_WINDOW = re.compile(
    r"(\d{1,5}(?:\.\d+)?) ?(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?"
    r"|(d)(?:ays?)?|(w)(?:eeks?)?)"
)
_SECONDS = (1, 60, 3600, 86_400, 604_800)
_FIELDS = {
    "command": {"command", "tool", "output", "status", "min_seconds"},
    "tool_call": {"command", "tool", "output", "path", "status", "min_seconds"},
    "message": {"text"},
    "permission_prompt": {"command", "tool"},
    "file_change": {"path", "text"},
}


def span_of(window: str) -> timedelta:
    match = _WINDOW.fullmatch(window.strip().lower())
    if not match or not match.lastindex or not float(match[1]):
        raise ValueError(f'`window` is a time such as "10m", "2h" or "7d", not {window!r}')
    return timedelta(seconds=float(match[1]) * _SECONDS[match.lastindex - 2])


class Condition(Section, frozen=True, kw_only=True):
    """An event matches if everything that is given holds. Texts are regular expressions."""

    event: EventName = "tool_call"
    actor: Actor | None = None
    status: Status | tuple[Status, ...] | None = None
    tool: Text | None = None
    command: Text | None = None
    output: Text | None = None
    path: Text | None = None
    text: Text | None = None
    min_seconds: Annotated[float, Meta(ge=0)] | None = None

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if value is None or name in ("event", "actor"):
                continue
            if name not in _FIELDS[self.event]:
                fits = " or ".join(f'"{each}"' for each in _FIELDS if name in _FIELDS[each])
                raise ValueError(f"`{name}` needs `event` to be {fits}")
            if name in EXPRESSIONS:
                _check_expression(name, value)


def _check_expression(name: str, expression: str) -> None:
    if "\b" in expression:
        raise ValueError(f"write `{name}` in single quotes: in double ones, \\b is a backspace")
    if "\xa0" in expression:
        raise ValueError(f"`{name}` holds a no-break space, which matches no ordinary one")
    try:
        re.compile(expression)
    except (re.error, OverflowError) as error:
        raise ValueError(f"`{name}` is no valid regular expression: {error}") from error


class Pattern(Section, frozen=True, kw_only=True):
    """With the name of a built-in detector it sets only `TUNABLE` keys, and leaves the others."""

    title: Text | None = None
    when: Condition | None = None
    after: Condition | None = None
    """Must have matched within the few events before."""
    reset_by: Condition | None = None
    """Starts the count again."""
    group_by: Literal["nothing", "command", "program", "tool", "path"] = "nothing"
    same_run: bool = False
    window: str | None = None
    threshold: Annotated[int, Meta(ge=1)] = 1
    min_runs: Annotated[int, Meta(ge=1)] = 2
    severity: Severity = Severity.MEDIUM
    recommendation: Text | None = None
    lesson: Text | None = None
    enabled: bool = True

    def __post_init__(self) -> None:
        if self.window is not None:
            span_of(self.window)

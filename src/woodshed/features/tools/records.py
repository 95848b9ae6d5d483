"""What is recorded about tools: their calls, their checks and their health."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from woodshed.core.components.tool import Access, Specification, type_schema
from woodshed.core.errors import UsageError
from woodshed.core.proposals import Checks
from woodshed.core.records import Record
from woodshed.core.text import one_line

_RECENT_CALLS = 10
_MIN_FAILURES = 3
_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
    "array": (list,),
    "object": (dict,),
}


class Fault(StrEnum):
    ERROR = "error"
    """The tool raised, or returned another type than it declared."""
    TIME = "time"
    MEMORY = "memory"
    DISK = "disk"
    PROCESSES = "processes"
    OUTPUT = "output"
    WRITE = "write"
    NETWORK = "network"
    SHELL = "shell"


class Result(Record, frozen=True, kw_only=True):
    value: Any = None
    fault: Fault | None = None
    error: str | None = None
    seconds: float = 0
    memory_mb: float | None = None
    changed: tuple[str, ...] = ()
    """The project's files that it wrote or removed."""

    @property
    def ok(self) -> bool:
        return self.fault is None

    @property
    def text(self) -> str:
        """What the caller is told."""
        if self.error is not None:
            return self.error
        said = self.value if isinstance(self.value, str) else json.dumps(self.value)
        return f"{said}\nChanged: {', '.join(self.changed)}" if self.changed else said


class Invocation(Record, frozen=True, kw_only=True):
    """A call of a live tool, redacted and cut short."""

    tool: str
    digest: str
    at: datetime
    arguments: dict[str, Any] | None
    """None if they were too long to keep, or held a secret."""
    result: Result
    whole: bool
    """Whether the result's value is all that the tool returned."""


class RecordedUse(Record, frozen=True, kw_only=True):
    """A call that the tool's author did not write: from a transcript, a request or the field."""

    arguments: dict[str, Any] | list[Any]
    """In order, where the tool had yet to name them."""
    result: Any = None
    has_result: bool = True
    """Without one, the call only has to succeed."""
    command: str | None = None
    """The shell line that the call stands for."""


class ToolRequest(Record, frozen=True, kw_only=True):
    id: str
    text: str
    profile: str
    examples: tuple[RecordedUse, ...] = ()
    """The model never sees them, or they would be no independent check."""
    access: Access | None = None
    """Without it, the specification says what the tool needs."""
    by_agent: bool = False
    finding: str | None = None


class Step(StrEnum):
    """Of the checks, in order."""

    STATIC = "static analysis"
    TESTS = "tests"
    REPLAY = "replay"
    BENCHMARK = "benchmark"


class Check(Record, frozen=True, kw_only=True):
    step: Step
    outcome: Checks
    summary: str
    problems: tuple[str, ...] = ()


class CheckReport(Record, frozen=True, kw_only=True):
    digest: str
    """Of the proposal's change."""
    checks: tuple[Check, ...]
    uses: tuple[RecordedUse, ...] = ()


def overall(checks: Sequence[Check]) -> Checks:
    """A step that could not run is no pass. Only the replay may have nothing to do."""
    outcomes = {each.step: each.outcome for each in checks}
    if Checks.FAILED in outcomes.values():
        return Checks.FAILED
    if outcomes.get(Step.REPLAY) is Checks.EMPTY:
        outcomes[Step.REPLAY] = Checks.PASSED
    passed = all(outcomes.get(step) is Checks.PASSED for step in Step)
    return Checks.PASSED if passed else Checks.NOT_RUN


class Health(Record, frozen=True, kw_only=True):
    calls: int
    failures: int
    median_seconds: float | None
    peak_memory_mb: float | None
    failing: bool
    """At least three of its last ten calls failed, and at least half."""


def health_of(calls: Sequence[Invocation]) -> Health:
    results = [each.result for each in calls]
    seconds = sorted(each.seconds for each in results)
    recent = [not each.ok for each in results[-_RECENT_CALLS:]]
    return Health(
        calls=len(results),
        failures=sum(not each.ok for each in results),
        median_seconds=seconds[len(seconds) // 2] if seconds else None,
        peak_memory_mb=max((each.memory_mb for each in results if each.memory_mb), default=None),
        failing=sum(recent) >= max(_MIN_FAILURES, len(recent) / 2),
    )


def check_arguments(specification: Specification, given: Mapping[str, object]) -> None:
    known = {each.name: each for each in specification.arguments}
    problems = [f"there is no argument {name!r}" for name in given if name not in known]
    for name, argument in known.items():
        if name not in given:
            problems += [f"{name} is missing"] if argument.required else []
        elif not fits(given[name], argument.type):
            problems.append(f"{name} must be {argument.type}, not {shown(given[name])}")
    if problems:
        raise UsageError(f"Cannot call {specification.signature}: {'; '.join(problems)}.")


def fits(value: object, annotation: str) -> bool:
    return _fits(value, type_schema(annotation))


def _fits(value: object, schema: Mapping[str, Any]) -> bool:
    if "anyOf" in schema:
        return any(_fits(value, each) for each in schema["anyOf"])
    if type(value) not in _JSON_TYPES[schema["type"]]:
        return False
    if isinstance(value, dict):
        return all(_fits(each, schema["additionalProperties"]) for each in value.values())
    return not isinstance(value, list) or all(_fits(each, schema["items"]) for each in value)


def shown(value: object) -> str:
    return one_line(repr(value), 200)


def call_text(name: str, arguments: Mapping[str, object]) -> str:
    return f"{name}({', '.join(f'{key}={shown(value)}' for key, value in arguments.items())})"


def parse_example(text: str) -> RecordedUse:
    """`"a b", 2 => ["a", "b"]`: JSON values on both sides."""
    parts = text.split("=>")
    for place in range(1, len(parts)):
        try:
            arguments = json.loads(f"[{'=>'.join(parts[:place])}]")
            return RecordedUse(arguments=arguments, result=json.loads("=>".join(parts[place:])))
        except ValueError:
            continue
    raise UsageError(
        f"Cannot read the example {shown(text)}. Write the arguments in order, `=>` and the "
        """result, all as JSON: '"a b c", 2 => ["a", "b"]'."""
    )

"""What a source must record before a detector can see anything in it."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from woodshed.core.events import (
    Action,
    Actor,
    Event,
    FileChange,
    Message,
    PermissionPrompt,
    ToolCall,
)
from woodshed.core.records import Record


class Signal(StrEnum):
    COMMANDS = "shell commands"
    RESULTS = "call results"
    OUTPUT = "command output"
    EDITS = "edits"
    TIMES = "times"
    PERSON = "messages from a person"
    PROMPTS = "permission prompts"
    HAND_EDITS = "hand edits"


class Coverage(Record, frozen=True, kw_only=True):
    detector: str
    findings: int
    cannot_be_observed: dict[str, tuple[Signal, ...]]
    """By source: the signals that its latest runs lack."""
    failed: str | None = None
    """What went wrong, if it crashed in the latest diagnosis."""


def signals_in(events: Iterable[Event]) -> set[Signal]:
    return {signal for event in events for signal in _signals(event)}


def _signals(event: Event) -> Iterator[Signal]:
    match event:
        case ToolCall():
            for call in (event, *event.parts):
                present = {
                    Signal.COMMANDS: call.command,
                    Signal.RESULTS: call.status,
                    Signal.OUTPUT: call.command and call.output,
                    Signal.EDITS: call.action is Action.EDIT,
                    Signal.TIMES: call.at,
                }
                yield from (signal for signal, value in present.items() if value)
        case Message(actor=Actor.USER):
            yield Signal.PERSON
        case PermissionPrompt():
            yield Signal.PROMPTS
        case FileChange(actor=Actor.USER):
            yield Signal.HAND_EDITS

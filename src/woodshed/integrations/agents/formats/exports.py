"""Runs and their events in the formats that other tools read, as streams of bytes."""

from collections.abc import Iterable, Iterator

import msgspec

from woodshed.core.events import Event, Resources, Usage
from woodshed.core.runs import Run
from woodshed.core.spreadsheets import csv_lines
from woodshed.integrations.agents.formats import atif, native

Histories = Iterable[tuple[Run, Iterable[Event]]]

_EVENT_COLUMNS = (
    *"id at kind actor status seconds tool action command paths exit_code model".split(),
    *Usage.__struct_fields__,
    *Resources.__struct_fields__,
    *"topic text output diff".split(),
)


def as_jsonl(histories: Histories) -> Iterator[bytes]:
    for run, events in histories:
        yield from native.lines(run, events)


def as_atif(histories: Histories) -> Iterator[bytes]:
    """One trajectory a line."""
    for run, events in histories:
        yield msgspec.json.encode(atif.trajectory(run, events)) + b"\n"


def as_csv(histories: Histories) -> Iterator[bytes]:
    """One row an event."""
    return (line.encode() for line in csv_lines(_rows(histories)))


def as_list(lines: Iterable[bytes]) -> Iterator[bytes]:
    """JSON Lines as one JSON value."""
    yield b"["
    for index, line in enumerate(lines):
        yield (b",\n" if index else b"") + line.rstrip()
    yield b"]\n"


def _rows(histories: Histories) -> Iterator[list[object]]:
    yield ["run", "agent", "project", *_EVENT_COLUMNS]
    for run, events in histories:
        for event in events:
            fields = msgspec.to_builtins(event)
            fields |= fields.get("usage", {}) | fields.get("resources", {})
            fields["paths"] = "\n".join(fields.get("paths", ())) or fields.get("path")
            fields["actor"] = event.actor.value
            yield [run.id, run.source, run.project, *map(fields.get, _EVENT_COLUMNS)]

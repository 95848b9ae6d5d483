"""Reads the transcripts that an agent left in its practice home, with the field's readers."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.agents import Work
from woodshed.core.events import Event, completeness
from woodshed.core.machine import Machine
from woodshed.core.sources import Source
from woodshed.integrations.agents.transcript_files import head_of


def read_logs(home: Path, sources: Iterable[Source]) -> Work:
    machine = Machine(home=home, cwd=home, user="agent", environment={})
    events: dict[str, Event] = {}
    context: dict[str, str] = {}
    for source in sources:
        files = [path for place in source.locations(machine) for path in _files(place, home)]
        for path in files:
            if not source.recognises(path, head_of(path)):
                continue
            for batch in source.read(path, None):
                for run in batch.runs:
                    context = run.context | context
                for event in batch.events:
                    known = events.get(event.id)
                    if known is None or completeness(event) > completeness(known):
                        events[event.id] = replace(event, pointer=None)
    return Work(events=list(events.values()), context=context)


def _files(place: Path, home: Path) -> Iterator[Path]:
    """The agent could leave a link to the user's files, or a pipe that never ends. They go."""
    if Path(os.path.realpath(place)) != place or not place.is_relative_to(home):
        return
    for parent, folders, names in os.walk(place.parent if place.is_file() else place):
        for path in (Path(parent, name) for name in sorted([*folders, *names])):
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                path.unlink()
            elif path.is_file() and path.is_relative_to(place):
                yield path

"""Follows the logs as they grow, and the files that agents have edited."""

import logging
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Event

from woodshed.context import Context
from woodshed.core.events import FileChange
from woodshed.core.records import Record
from woodshed.core.reports import Observation
from woodshed.integrations import plugins
from woodshed.loop.observe.discovery import candidates
from woodshed.loop.observe.hand_edits import HandEdits
from woodshed.loop.observe.recording import record_events
from woodshed.workspace import observation

_log = logging.getLogger(__name__)

_MAX_WAIT_SECONDS = 10
_IDLE_SHARE = 20


class Round(Record, frozen=True, kw_only=True):
    observation: Observation
    changes: tuple[FileChange, ...]


def watch(
    context: Context, paths: Sequence[str | Path], project: str | None, stop: Event, seconds: float
) -> Iterator[Round]:
    """A round comes once all has been still for `seconds`, so a burst of writes is read once."""
    places = observation.resolve(context, paths)
    sources, edits = plugins.load_all("sources"), HandEdits()

    def look() -> dict[Path, object]:
        roots = places or [each for one in sources for each in one.locations(context.machine)]
        logs = candidates([root for root in roots if root.exists()], [])
        return {each.path: each.stamp for each in logs}

    while True:
        logs, files = look(), edits.stamps()
        present = [place for place in places if place.exists()]
        if present or not places:
            observed = observation.observe(context, present, project, None)
            with context.store.read() as db:
                edits.catch_up(db)
            changed = list(edits.changes(files))
            for run, change in changed:
                record_events(context.store, context.machine, run, [change])
            _log.info("%d runs grew, %d files changed", observed.runs, len(changed))
            for each in observed.skipped:
                _log.info("Skipped in %s: %s", each.path, each.reason)
            yield Round(observation=observed, changes=tuple(change for _, change in changed))
        if stop.is_set():
            return
        read = latest = logs, edits.accounted_for()
        deadline, pause = None, seconds
        while not stop.wait(pause):
            start = time.monotonic()
            before, latest = latest, (look(), edits.stamps())
            pause = max(seconds, _IDLE_SHARE * (time.monotonic() - start))
            if latest != read:
                deadline = deadline or start + _MAX_WAIT_SECONDS
                if latest == before or start > deadline:
                    break

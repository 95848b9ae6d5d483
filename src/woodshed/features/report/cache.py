"""Keeps the last report, so that `improve` answers at once when nothing has changed.

The file is a cache: deleting it loses nothing.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

from woodshed.context import Context
from woodshed.context.stages import instructions_of
from woodshed.core.components import ComponentKind
from woodshed.core.profiles import PERSONAL
from woodshed.core.projects import Scope
from woodshed.core.records import fingerprint
from woodshed.core.reports import Report
from woodshed.integrations import causes, patterns, plugins
from woodshed.integrations.files import write_atomically
from woodshed.store import journal

_Kept = tuple[str, int, Report]


class ReportCache:
    def __init__(self, context: Context, scope: Scope) -> None:
        self._store = context.store
        self._path = context.store.folder / "last-report.json"
        # All that a report depends on, outside the store. The journal tells of the rest.
        self._inputs = fingerprint(
            context.store.location,
            scope,
            context.projects(),
            context.settings,
            plugins.versions("detectors"),
            list(ComponentKind),
            instructions_of(context, (), PERSONAL),
            [_stamp(path) for path in sorted((context.root / patterns.FOLDER).glob("*"))],
            _stamp(context.root / causes.FILE),
            context.checkout_test.state,
        )

    def get(self) -> Report | None:
        try:
            inputs, number, report = msgspec.json.decode(self._path.read_bytes(), type=_Kept)
        except (OSError, ValueError, msgspec.DecodeError):
            return None
        with self._store.read() as db:
            return report if (inputs, number) == (self._inputs, journal.length(db)) else None

    def put(self, report: Report, journal_length: int) -> None:
        with suppress(OSError):
            kept = self._inputs, journal_length, report
            write_atomically(self._path, msgspec.json.encode(kept))


def _stamp(path: Path) -> tuple[str, bytes]:
    try:
        return path.name, path.read_bytes()
    except OSError:
        return path.name, b""

"""The contract between a detector and the diagnose stage."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Protocol

from woodshed.core.events import Event, ToolCall
from woodshed.core.findings import Finding, Occurrence
from woodshed.core.runs import Run


class History(Protocol):
    """The field runs under diagnosis, for what occurrences alone cannot tell."""

    min_runs: int

    @property
    def runs(self) -> Sequence[Run]:
        """Newest first."""

    @property
    def by_id(self) -> Mapping[str, Run]: ...

    def count_runs(self, projects: Iterable[str], since: datetime | None = None) -> int:
        """The denominator of a finding about these projects, or their runs that began later."""

    def calls(
        self,
        projects: Iterable[str],
        containing: str,
        since: datetime | None = None,
        limit: int = 400,
    ) -> list[tuple[Run, ToolCall]]:
        """The newest shell calls whose command holds a text."""


class Detector(Protocol):
    """Registers under the entry-point group `woodshed.detectors`.

    `scan` sees each run once, and again when it has grown; `conclude` sees what all scans found.
    If no finding spans projects, set `per_project = True`: `conclude` then gets one project at a
    time, and only when its runs have changed. Otherwise `scope` may name the projects it needs.
    """

    name: str
    version: int | str
    """Change it when `scan` changes, and every run is scanned again."""

    def scan(self, run: Run, events: Sequence[Event]) -> Iterable[Occurrence]:
        """`events` are in order. A very long run arrives in several pieces.

        It may be called in another process, and before the run has its `project` and `user`.
        """

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterable[Finding]:
        """`occurrences` are oldest first. A finding's id stays the same as evidence grows."""

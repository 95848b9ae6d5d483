"""What the regression harness finds when it replays a profile's canonical tasks."""

from datetime import datetime
from enum import StrEnum

from woodshed.core.proposals import Checks
from woodshed.core.records import Record

_DRIFT_RATIO = 1.5
_DRIFT_FLOORS = {"calls": 3, "tokens": 1000, "seconds": 20}
"""A rise under these is noise, whatever its ratio."""


class Metrics(Record, frozen=True, kw_only=True):
    run: str
    passed: bool
    calls: int
    tokens: int | None
    seconds: float


class Standing(StrEnum):
    HOLDS = "holds"
    BROKEN = "broken"
    """Time after time, it passes without the change and fails with it."""
    UNTELLING = "untelling"
    """It fails without the change too."""


class Replayed(Record, frozen=True, kw_only=True):
    task: str
    digest: str
    standing: Standing
    metrics: Metrics
    golden: Metrics | None = None
    """From the first replay that passed it, with the same profile, agent and model."""

    @property
    def drift(self) -> list[str]:
        """Only warnings: one old run is no baseline."""
        if self.golden is None:
            return []
        if not self.metrics.passed:
            return ["used to pass"]
        rises = []
        for name, floor in _DRIFT_FLOORS.items():
            before, after = getattr(self.golden, name), getattr(self.metrics, name)
            if before and after and after > max(before * _DRIFT_RATIO, before + floor):
                rises.append(f"{name} rose from {before:,.0f} to {after:,.0f}")
        return rises


class Replay(Record, frozen=True, kw_only=True):
    id: str
    profile: str
    agent: str | None
    model: str | None
    at: datetime
    tasks: tuple[Replayed, ...]
    proposal: str | None = None

    @property
    def checks(self) -> Checks:
        """Tasks that nobody passes guard nothing, so they are no better than none."""
        standings = {each.standing for each in self.tasks}
        if Standing.BROKEN in standings:
            return Checks.FAILED
        return Checks.PASSED if Standing.HOLDS in standings else Checks.EMPTY

"""Work that a worker does unattended, and the workers themselves."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

import msgspec

from woodshed.core.records import Record
from woodshed.core.settings import JobSettings

SHARED_QUEUE = "shared"
USUAL_PRIORITY = 50
PRIORITIES = range(1, 101)
SILENCE = timedelta(seconds=30)
"""A worker that has not been heard from for this long is taken for dead."""


class JobStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


OPEN = (JobStatus.QUEUED, JobStatus.RUNNING)


class Result(Record, frozen=True, kw_only=True):
    summary: str
    """One line for a person."""
    details: dict[str, Any] = msgspec.field(default_factory=dict)


class Spent(Record, frozen=True, kw_only=True):
    runs: int = 0
    tokens: int = 0


class Job(Record, frozen=True, kw_only=True):
    id: str
    kind: str
    title: str
    request: dict[str, Any]
    project: str
    user: str
    created_at: datetime
    queue: str
    """The shared queue, or else that of the one machine which has the job's checkout."""
    folder: str
    budget: JobSettings
    priority: int = USUAL_PRIORITY
    """From 1, which goes first, to 100."""
    trigger: str | None = None
    blobs: tuple[str, ...] = ()
    """The keys of its settings and tasks, frozen when it was submitted."""
    status: JobStatus = JobStatus.QUEUED
    round: int = 0
    """How often it has gone back into the queue. Each round is one workflow to DBOS."""
    tries: int = 0
    """How often a worker has taken it. Only the latest to do so can give it a result."""
    setbacks: int = 0
    """Tries that were lost to a crash or an outage."""
    worker: str | None = None
    started_at: datetime | None = None
    ended_at: datetime | None = None
    not_before: datetime | None = None
    note: str | None = None
    """Why it went back into the queue."""
    spent: Spent = Spent()
    progress: dict[str, Any] = msgspec.field(default_factory=dict)
    """What earlier tries saved, to resume from."""
    result: Result | None = None

    @property
    def open(self) -> bool:
        return self.status in OPEN


class Health(StrEnum):
    IDLE = "idle"
    BUSY = "busy"
    SILENT = "silent"


class Worker(Record, frozen=True, kw_only=True):
    id: str
    machine: str
    """Its data folder's id, which also names the queue of jobs that only it can do."""
    host: str
    pid: int
    user: str
    started_at: datetime
    seen_at: datetime
    jobs: tuple[str, ...] = ()
    health: Health = Health.IDLE


class Notice(Record, frozen=True, kw_only=True):
    at: datetime
    event: str
    subject: str
    project: str
    message: str


class Activity(Record, frozen=True, kw_only=True):
    """What `status` says of unattended work."""

    counts: dict[JobStatus, int] = msgspec.field(default_factory=dict)
    running: tuple[Job, ...] = ()
    workers: tuple[Worker, ...] = ()
    spent_today: Spent = Spent()
    notices: tuple[Notice, ...] = ()
    """The latest few, newest first."""

"""An agent's wish to get better at something."""

from datetime import datetime
from enum import StrEnum

from woodshed.core.records import Record


class RequestStatus(StrEnum):
    OPEN = "open"
    COMPLETED = "completed"


class PracticeRequest(Record, frozen=True, kw_only=True):
    id: str
    profile: str
    project: str
    goal: str
    created_at: datetime
    tag: str | None = None
    """Its domain: the tag of the tasks to practise. None means any."""
    status: RequestStatus = RequestStatus.OPEN
    result: str | None = None
    """Words alone. Only `runs` can count towards a capsule."""
    runs: tuple[str, ...] = ()
    completed_by: str | None = None
    completed_at: datetime | None = None

"""Why something failed, which action is to blame, and what would mend it."""

from datetime import datetime
from enum import StrEnum

from woodshed.core.records import Record

RULES = "rules"


class Remedy(StrEnum):
    PREPARE = "prepare"
    """Run something first, such as an install."""
    REPLACE = "replace"
    """Run another command."""
    FIX_ARGUMENT = "fix argument"
    FOLDER = "change folder"
    RETRY = "retry"
    CHECK_OUTPUT = "check output"
    """The exit status hid the failure."""
    EDIT = "edit code"
    OTHER = "other"


class RootCause(Record, frozen=True, kw_only=True):
    id: str
    run: str
    project: str
    at: datetime
    by: str
    """`RULES`, or the name of the model."""
    failure_event: str | None
    """None for a run that failed without any failing call."""
    failed_action: str
    error_type: str
    error: str
    root_cause: str
    culprit_event: str
    """Always an event of the run."""
    culprit_action: str
    remedy_kind: Remedy
    remedy: str
    confidence: float
    """From 0 to 1. A rank of the evidence, not a measured probability."""
    use: str | None = None
    """The command, argument or folder that was seen to work."""
    replaces: str | None = None

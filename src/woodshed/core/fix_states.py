"""What the files say of a fix that was applied."""

from enum import StrEnum

from woodshed.core.records import Record


class State(StrEnum):
    IN_FORCE = "in_force"
    EDITED = "edited"
    """A person has changed its words. A formatter's work is no edit."""
    MISSING = "missing"
    MOVED = "moved"
    """Its line is in another file than the record says."""
    HIDDEN = "hidden"
    """It is there, and a client does not read it."""
    ELSEWHERE = "elsewhere"
    """On another branch or in another checkout, and not here."""
    UNRECORDED = "unrecorded"
    """It is in force, and `.woodshed/fixes` does not tell teammates of it."""
    REPLACED = "replaced"
    """A later proposal reworded or removed it."""
    UNREADABLE = "unreadable"
    STALE = "stale"
    """It names something that is gone."""


class FixState(Record, frozen=True, kw_only=True):
    proposal: str | None
    """None for a line or a record that no known proposal accounts for."""
    text: str
    state: State
    detail: str | None = None
    """One sentence, unless it is in force."""
    remedy: str | None = None
    files: tuple[str, ...] = ()
    personal: bool = False
    """It lies in files that only this user has."""
    reads: str | None = None
    """An edited lesson, as it reads now."""
    cause_gone: str | None = None
    """Why it may be retired."""

    @property
    def fails_the_check(self) -> bool:
        """Only what the repository itself holds can."""
        sound = State.IN_FORCE, State.ELSEWHERE, State.REPLACED
        return not self.personal and self.state not in sound

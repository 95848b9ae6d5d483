"""A file that a client gives its model."""

from enum import StrEnum

from woodshed.core.records import Record


class Loading(StrEnum):
    ALWAYS = "always"
    PATHS = "paths"
    """Once the agent works on a file that it is about."""
    SKILL = "skill"
    """Its description always, and the rest when the agent calls for it."""


class InstructionFile(Record, frozen=True, kw_only=True):
    path: str
    """From the repository's root, with `/`, and behind any links."""
    text: str
    """Its lines end in a line feed, whatever the file has."""
    agents: tuple[str, ...]
    """The clients that load it."""
    loading: Loading = Loading.ALWAYS
    paths: tuple[str, ...] = ()
    """Patterns for the files that it is about."""
    folder: str = ""
    """The subfolder that it speaks for."""
    imported_by: str | None = None

"""The contract between an issue tracker and whoever files findings in it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Protocol

from msgspec import Meta

from woodshed.core.findings import Severity
from woodshed.core.records import Record


class IssueDraft(Record, frozen=True, kw_only=True):
    marker: str
    """One word that stands in the body, by which the issue is found again."""
    title: str
    body: str
    """Markdown."""
    tags: tuple[str, ...]
    severity: Severity
    discovered_from: str | None = None


class Issue(Record, frozen=True, kw_only=True):
    id: str
    url: str | None = None
    closed: bool = False


class Tracker(Protocol):
    """Registers under the entry-point group `woodshed.trackers`.

    `root` is the repository. A tracker that is missing or fails raises `WoodshedError`: "no such
    issue" must never stand for "could not look".
    """

    name: str
    publishes: bool
    """What is filed leaves the machine at once."""

    def is_used_in(self, root: Path) -> bool: ...

    def find(self, root: Path, marker: str) -> Issue | None:
        """The issue that holds a marker, open or closed."""

    def has(self, root: Path, issue_id: str) -> bool: ...

    def mentions(self, commands: Iterable[str]) -> list[str]:
        """The ids of the issues that these shell commands work on, likeliest first."""

    def create(self, root: Path, draft: IssueDraft) -> Issue: ...


class TrackerSettings(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str | None, Meta(description="Where findings are filed.")] = None
    discovered_from: Annotated[
        str | None, Meta(description="The issue that new ones are linked to.")
    ] = None
    auto_file: Annotated[bool, Meta(description="File new findings on `improve`.")] = False
    min_severity: Annotated[Severity, Meta(description="For `auto_file`.")] = Severity.HIGH

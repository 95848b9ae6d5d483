"""What the runs and the checkout say of each line of the instruction files."""

from datetime import datetime
from enum import StrEnum

from woodshed.core.findings import Evidence
from woodshed.core.instructions.files import Loading
from woodshed.core.records import Record


class LineVerdict(StrEnum):
    """The gravest first. A line with several rules gets the gravest of theirs."""

    CAUSES_FAILURES = "causes_failures"
    STALE = "stale"
    IN_CONFLICT = "in_conflict"
    BROKEN = "broken"
    FOLLOWED = "followed"
    CANNOT_BE_CHECKED = "cannot_be_checked"
    NEVER_CAME_UP = "never_came_up"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ")

    @property
    def needs_attention(self) -> bool:
        return list(LineVerdict).index(self) < list(LineVerdict).index(LineVerdict.FOLLOWED)


class AuditedLine(Record, frozen=True, kw_only=True):
    """A paragraph, list item, table row or command. Counts are of distinct runs."""

    line: int
    text: str
    """As the file has it, and so perhaps several lines."""
    verdict: LineVerdict
    reason: str
    runs: int = 0
    """Those that were given this text."""
    followed: int = 0
    broken: int = 0
    failed: int = 0
    since: datetime | None = None
    """The start of the first run that was given it."""
    evidence: tuple[Evidence, ...] = ()


class AuditedFile(Record, frozen=True, kw_only=True):
    path: str
    loading: Loading
    agents: tuple[str, ...]
    imported_by: str | None
    tokens: int
    """An estimate for today's text."""
    runs: int
    """Those that loaded it."""
    tokens_sent: int
    """Over every request of those runs, with the text that each had."""
    dollars: float | None
    """Of those tokens, at list prices, with cache reads and writes."""
    lines: tuple[AuditedLine, ...]


class InstructionAudit(Record, frozen=True, kw_only=True):
    project: str
    root: str
    runs: int
    files: tuple[AuditedFile, ...]

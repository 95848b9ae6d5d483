"""What a reader, a model that has read a project's history, has handed in and had accepted."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec.structs import replace

from woodshed.core.findings import Finding, FindingStatus, Fix, Severity
from woodshed.core.records import Record
from woodshed.core.text import count

DETECTOR = "reader"
_RUNS_TO_LAPSE = 3

ClaimKind = Literal["failure", "correction", "chore", "waste"]


class Matcher(Record, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Picks out steps of runs. Every text is a regular expression, and all that is given must hold.

    It is about what the user said, or what the agent said, or else a tool call.
    """

    user: str = ""
    agent: str = ""
    call: str = ""
    output: str = ""
    failed: bool | None = None
    min_seconds: float = 0
    min_chars: int = 0
    unless: str = ""
    after: str = ""
    """An earlier call in the run."""
    without: str = ""
    """No earlier call in the run."""
    then: str = ""
    """A later call, before the user speaks again."""
    times: int = 1
    """In one run."""


class Remark(Record, frozen=True, kw_only=True, tag_field="remark"):
    id: str
    project: str
    reader: str
    at: datetime


class Claim(Remark, frozen=True, kw_only=True, tag="claim"):
    """Its `id` is that of its finding. It holds no count: those are worked out anew."""

    projects: tuple[str, ...]
    """All the names that the project's runs are filed under."""
    kind: ClaimKind
    title: str
    fix: Fix | None
    match: tuple[Matcher, ...]
    replaces: tuple[str, ...] = ()
    """The rules' findings about the same events."""


class Dispute(Remark, frozen=True, kw_only=True, tag="dispute"):
    finding: str
    reason: str
    minor: bool = False
    """It is true, but too small for the report. It stays open."""
    runs: int = 0
    """Of the finding, at the time."""

    def has_lapsed(self, finding: Finding) -> bool:
        """What was too small, or seemed to be over, has since happened as often again."""
        return finding.runs >= max(2 * self.runs, self.runs + _RUNS_TO_LAPSE)


class Rewording(Remark, frozen=True, kw_only=True, tag="rewording"):
    finding: str
    title: str | None
    fix: Fix | None
    was: tuple[str, ...]
    """From `gist`. The new words lapse once the rules advise something else."""


class Ruling(Remark, frozen=True, kw_only=True, tag="ruling"):
    """On one line of an instruction file."""

    path: str
    line: int
    text: str
    verdict: Literal["followed", "broken"]
    runs: int
    occurrences: int


class Pass(Remark, frozen=True, kw_only=True, tag="pass"):
    """The latest reading of a project."""

    read: dict[str, int] = msgspec.field(default_factory=dict)
    """The revision of each run, as of the last pass that was finished."""
    offered: dict[str, int] = msgspec.field(default_factory=dict)
    """Likewise, as of the latest brief."""
    refused: dict[str, tuple[str, str]] = msgspec.field(default_factory=dict)
    """Claims that have failed since, by a digest of their matchers: the title and the reason."""


class Tally(Record, frozen=True, kw_only=True):
    """What readers have made of a project so far. Findings are given by their ids."""

    accepted: tuple[str, ...]
    disputed: tuple[str, ...]
    reworded: tuple[str, ...]
    dropped: dict[str, str]
    """The title of each claim that failed in the latest pass, with the reason."""
    rulings: tuple[Ruling, ...]

    def describe(self) -> str:
        text = (
            f"{count(len(self.accepted), 'finding')} accepted, {len(self.dropped)} dropped, "
            f"{len(self.reworded)} reworded, {len(self.disputed)} disputed"
        )
        return text + (" (`woodshed findings --closed`)." if self.disputed else ".")


def gist(fix: Fix | None) -> tuple[str, ...]:
    if fix is None:
        return ()
    return (fix.avoid or "", fix.use) if fix.use else (fix.text,)


def merged(found: Sequence[Finding], remarks: Sequence[Remark]) -> list[Finding]:
    """The rules' findings and the reader's as one list, in which each thing is told once."""
    by_id = {each.id: each for each in amended(found, remarks)}
    by_rules = [each for each in by_id.values() if each.detector != DETECTOR and each.is_problem]
    for claim in (each for each in remarks if isinstance(each, Claim)):
        if (own := by_id.get(claim.id)) is None:
            continue
        events = {each.event for each in own.evidence}
        for other in by_rules:
            told = other.id in claim.replaces or is_covered(other, events)
            if told and other.status is FindingStatus.OPEN:
                by_id.pop(other.id, None)
                own = _in_place_of(own, other)
        by_id[claim.id] = own
    return list(by_id.values())


def _in_place_of(own: Finding, other: Finding) -> Finding:
    """A rule may have followed the same events further, to the recovery."""
    weight = round(other.weight * min(own.runs / other.runs, 1), 2) if other.runs else 0
    if weight <= own.weight:
        return own
    raised = own.runs >= other.runs and other.severity.reaches(own.severity)
    return replace(own, weight=weight, severity=other.severity if raised else own.severity)


def is_covered(finding: Finding, events: set[str]) -> bool:
    """Most of its evidence is among these events. An edit or a hook does more than words can."""
    if finding.fix and finding.fix.component:
        return False
    return 2 * sum(each.event in events for each in finding.evidence) > len(finding.evidence)


def amended(found: Iterable[Finding], remarks: Sequence[Remark]) -> list[Finding]:
    reworded = {each.finding: each for each in remarks if isinstance(each, Rewording)}
    disputed = {each.finding: each for each in remarks if isinstance(each, Dispute)}
    result = []
    for finding in found:
        if (new := reworded.get(finding.id)) and new.was == gist(finding.fix):
            finding = replace(finding, title=new.title or finding.title)
            if new.fix:
                told = f"Tell the agent: {new.fix.text}"
                finding = replace(finding, fix=new.fix, no_fix=None, recommendation=told)
        if dispute := disputed.get(finding.id):
            finding = _disputed(finding, dispute)
        result.append(finding)
    return result


def _disputed(finding: Finding, dispute: Dispute) -> Finding:
    closed = finding.status is FindingStatus.DISPUTED
    if dispute.has_lapsed(finding):
        return replace(finding, status=FindingStatus.OPEN) if closed else finding
    if dispute.minor:
        said = f"A model finds it minor: {dispute.reason}"
        return replace(finding, severity=Severity.LOW, recommendation=said)
    said = f"A model disputes it: {dispute.reason}"
    return replace(finding, recommendation=said) if closed else finding

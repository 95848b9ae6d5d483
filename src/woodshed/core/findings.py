"""Things that recur, their evidence, and the order in which they deserve attention."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

import msgspec

from woodshed.core.components import Check, Edit, Guard, Hint, Plan
from woodshed.core.records import Record

GENERAL_ADVICE = "Read the evidence, and remove the cause or write down the way round it."
"""The recommendation for a problem that has none of its own."""
TEAMS_OWN = "teams_own"
"""In a finding's details: it comes from a pattern in the repository."""

JAM_DETECTOR = "jam"
"""Its findings come from jams, so no diagnosis draws or withdraws them."""


class FindingKind(StrEnum):
    FAILURE = "failure"
    FRICTION = "friction"
    STRATEGY = "strategy"
    OPPORTUNITY = "opportunity"


class FindingStatus(StrEnum):
    OPEN = "open"
    DISMISSED = "dismissed"
    RESOLVED = "resolved"
    """Until it happens again."""
    DISPUTED = "disputed"
    """A model that read the evidence says that it is wrong or ordinary. A person may reopen it."""


class Severity(StrEnum):
    LOW = "low"
    """Listed by `findings`, and left out of the report."""
    MEDIUM = "medium"
    HIGH = "high"

    def reaches(self, other: "Severity") -> bool:
        order = list(Severity)
        return order.index(self) >= order.index(other)


class Cost(Record, frozen=True, kw_only=True):
    """What was spent between a mistake and the recovery from it."""

    calls: int = 0
    tokens: int | None = None
    """Fresh tokens: all but cache reads."""
    seconds: float | None = None
    dollars: float | None = None
    """At list prices, with cache reads and writes."""
    interventions: int = 0
    """How often a person had to step in."""

    @property
    def weight(self) -> float:
        """One scale for ranking: a call, 10 cents and a minute weigh 1, and an intervention 8."""
        money = (self.tokens or 0) / 10_000 if self.dollars is None else self.dollars * 10
        return self.calls + money + (self.seconds or 0) / 60 + 8 * self.interventions


def total_cost(costs: Iterable[Cost]) -> Cost:
    costs = list(costs)
    tokens = [cost.tokens for cost in costs if cost.tokens is not None]
    seconds = [cost.seconds for cost in costs if cost.seconds is not None]
    dollars = [cost.dollars for cost in costs if cost.dollars is not None]
    return Cost(
        calls=sum(cost.calls for cost in costs),
        tokens=sum(tokens) if tokens else None,
        seconds=round(sum(seconds), 1) if seconds else None,
        dollars=round(sum(dollars), 4) if dollars else None,
        interventions=sum(cost.interventions for cost in costs),
    )


class RecoveryKind(StrEnum):
    VARIANT = "variant"
    """Another command did the job."""
    PREREQUISITE = "prerequisite"
    """The same call worked after this one."""
    FOLDER = "folder"
    """The same command worked from another folder."""
    PATH = "path"
    """The missing file was found elsewhere."""
    ARGUMENT = "argument"
    """The same tool worked with another argument."""


class Recovery(Record, frozen=True, kw_only=True):
    """Something that worked after a failure. It becomes a fix only if other runs agree."""

    kind: RecoveryKind
    key: tuple[str, ...]
    """Equal for recoveries that are the same idea."""
    text: str
    event: str
    replaces: str | None = None
    affinity: float = 0
    """From 0 to 1: how plainly it is another go at the call that failed."""


class Occurrence(Record, frozen=True, kw_only=True):
    """One sighting, in one run. The stage fills the fields from `root` on."""

    cause: tuple[str, ...]
    run: str
    event: str
    at: datetime | None
    action: str
    """What the agent did."""
    result: str
    """What came of it."""
    cost: Cost = Cost()
    recoveries: tuple[Recovery, ...] = ()
    details: dict[str, Any] = msgspec.field(default_factory=dict)

    root: str = ""
    project: str = ""
    source: str = ""


class Evidence(Record, frozen=True, kw_only=True):
    run: str
    event: str
    at: datetime | None
    action: str
    result: str
    recovery: str | None = None
    recovery_event: str | None = None
    diff: str | None = None


class ThreadLink(Record, frozen=True, kw_only=True):
    """The way back to a conversation, here and in its client."""

    run: str
    source: str
    native_id: str
    url: str | None = None
    user: str | None = None
    at: datetime | None = None


class BackTest(Record, frozen=True, kw_only=True):
    """A fix, replayed over the history and checked against the checkout."""

    holds: bool
    summary: str
    """One sentence for people: what it would have prevented, or why it does not hold."""
    prevented: int = 0
    """The occurrences that it bears on, out of `of`."""
    of: int = 0
    since: datetime | None = None
    followed: int = 0
    """Runs in which the agent already did what it says, and the failure stayed away."""
    contradicted: int = 0
    """Runs in which it was followed and failed, or in which what it forbids worked."""


class Fix(Record, frozen=True, kw_only=True):
    text: str
    """One line of Markdown, addressed to the agent."""
    basis: str
    """Why we believe it, for the reviewer."""
    exact: bool = False
    """The transcripts show it working. Otherwise it is a rule that a person or a tool stated."""
    kind: RecoveryKind | None = None
    avoid: str | None = None
    use: str | None = None
    personal: bool = False
    """It is about one person's machine or client, not about the project."""
    agents: tuple[str, ...] = ()
    """The clients that it concerns. Empty means all."""
    backtest: BackTest | None = None
    component: Check | Edit | Guard | Hint | Plan | None = None
    """What is proposed in place of a lesson. It gets its id when it is drafted."""


class Finding(Record, frozen=True, kw_only=True):
    id: str
    kind: FindingKind
    detector: str
    title: str
    causes: tuple[tuple[str, ...], ...]
    """The causes of its occurrences: the way to tell whether it recurs in another run."""
    projects: tuple[str, ...]
    runs: int
    of_runs: int
    occurrences: int
    first_seen: datetime | None
    last_seen: datetime | None
    cost: Cost
    weight: float
    evidence: tuple[Evidence, ...]
    fix: Fix | None = None
    no_fix: str | None = None
    """Why there is no fix, when there is none."""
    status: FindingStatus = FindingStatus.OPEN
    details: dict[str, Any] = msgspec.field(default_factory=dict)
    severity: Severity = Severity.MEDIUM
    impact: str | None = None
    confidence: float | None = None
    """From 0 to 1. It grows with the runs that agree, and is no probability."""
    recommendation: str | None = None
    """What a person could do. `fix` is what the agent would be told."""
    threads: tuple[ThreadLink, ...] = ()
    """The one where it first appeared, then the latest."""

    @property
    def is_problem(self) -> bool:
        return self.kind in (FindingKind.FAILURE, FindingKind.FRICTION)

    @property
    def is_drafted_unasked(self) -> bool:
        """A minor problem waits for `propose`, unless its fix is an edit or the team's own."""
        if not (self.is_problem and self.severity is Severity.LOW and self.fix):
            return True
        return isinstance(self.fix.component, Edit) or TEAMS_OWN in self.details

    def is_about_the_same(self, other: "Finding") -> bool:
        """The same cause, seen in the same event, whatever project it is now filed under."""
        events = {each.event for each in self.evidence} & {each.event for each in other.evidence}
        return bool(events and set(self.causes) & set(other.causes))


_MAX_WEIGHT_PER_RUN = 30
_SHARE_WITHOUT_FIX = 0.3
"""How much of a finding's cost counts as avoidable, until someone knows what to do about it."""


def weigh(occurrences: Sequence[Occurrence]) -> float:
    """Cost across runs. Each run is capped, so one bad afternoon cannot lead."""
    by_run: dict[str, float] = defaultdict(float)
    for occurrence in occurrences:
        by_run[occurrence.root] += occurrence.cost.weight
    return round(sum(min(weight, _MAX_WEIGHT_PER_RUN) for weight in by_run.values()), 2)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Problems, then minor ones, then the rest. Within each group, by avoidable cost."""
    return sorted(findings, key=lambda each: (_group(each), -_avoidable(each), each.id))


def _group(finding: Finding) -> int:
    return 2 if not finding.is_problem else int(finding.severity is Severity.LOW)


def _avoidable(finding: Finding) -> float:
    return finding.weight * (1 if finding.fix else _SHARE_WITHOUT_FIX)


def for_report(in_order: Iterable[Finding], least: Severity = Severity.MEDIUM) -> list[Finding]:
    """The problems that earn a place on the one screen, each told once."""
    problems = [each for each in in_order if each.is_problem and each.severity.reaches(least)]
    seen: dict[str, str] = {}
    fixes: set[object] = set()
    kept = []
    for finding in problems:
        events = [each.event for each in finding.evidence]
        told = sum(seen.get(event, finding.detector) != finding.detector for event in events)
        if _fix_key(finding) not in fixes and (finding.fix or 2 * told <= len(events)):
            kept.append(finding)
            fixes.add(_fix_key(finding))
            seen.update(dict.fromkeys(events, finding.detector))
    return kept


def _fix_key(finding: Finding) -> object:
    """Equal for two findings that one change would mend."""
    if (fix := finding.fix) is None:
        return finding.id
    edit = fix.component
    return finding.projects, (edit.path, edit.old) if isinstance(edit, Edit) else fix.text

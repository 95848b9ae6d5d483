"""Puts a tool before a person, and notices when a live one needs mending."""

from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.components.tool import Access, Tool
from woodshed.core.profiles import Change
from woodshed.core.proposals import Author, Checks, Proposal, Risk
from woodshed.core.records import Record, fingerprint, now
from woodshed.core.text import count, one_line
from woodshed.features.tools import tables
from woodshed.features.tools.records import (
    CheckReport,
    Invocation,
    RecordedUse,
    Step,
    call_text,
    health_of,
    overall,
)
from woodshed.store import profiles, proposals
from woodshed.store.database import Transaction

_REPLAYED_CALLS = 5
_FAILURES_SHOWN = 3


class Origin(Record, frozen=True, kw_only=True):
    """Why a tool was written, by whom and for whom."""

    profile: str
    author: Author
    rationale: str
    projects: tuple[str, ...] = ()
    finding: str | None = None
    runs: tuple[str, ...] = ()


def live_twin(db: Transaction, profile: str, tool: Tool) -> Tool | None:
    """The version that this one would replace."""
    live = profiles.live(db, profile).components
    return next((each for each in live if isinstance(each, Tool) and each.id == tool.id), None)


def draft(db: Transaction, tool: Tool, origin: Origin) -> Proposal:
    """A change that has been proposed before keeps its proposal, so a rejection sticks."""
    old = live_twin(db, origin.profile, tool)
    for known in proposals.everything(db):
        same = known.profile == origin.profile and known.change.add == tool
        if same and (old == tool or known.change.remove == old):
            return known
    change = Change(add=tool, remove=old)
    return Proposal(
        id=fingerprint(origin.profile, change),
        profile=origin.profile,
        projects=origin.projects,
        finding=origin.finding,
        runs=origin.runs,
        change=change,
        title=f"{'Improve the' if old else 'A new'} tool `{tool.name}`",
        rationale=origin.rationale,
        author=origin.author,
        risk=Risk.HIGH,
        risk_reason=f"Agents will run this code. {tool.reach}",
        created_at=now(),
    )


def record(db: Transaction, proposal: Proposal, report: CheckReport, user: str) -> Proposal:
    """Queues it with the results of its checks. If it passed, earlier drafts give way."""
    others = {each.id: each for each in proposals.everything(db)}
    # A person may have decided while the checks ran.
    known = others.pop(proposal.id, None)
    proposal, tool = known or proposal, proposal.change.add
    assert isinstance(tool, Tool)
    replayed = any(c.step is Step.REPLAY and c.outcome is Checks.PASSED for c in report.checks)
    doubt = "" if replayed else " No independent check has passed: read the code."
    proposal = replace(
        proposal,
        checks=overall(report.checks),
        risk=Risk.HIGH if doubt or tool.specification.access is Access.WRITE else Risk.MEDIUM,
        risk_reason=f"Agents will run this code. {tool.reach}{doubt}",
    )
    proposals.queue(db, proposal, user, "checked" if known else "drafted")
    tables.add_report(db, proposal, report, user)
    for other in others.values() if proposal.checks is Checks.PASSED else ():
        rival = other.profile == proposal.profile and other.change.component.id == tool.id
        may = proposal.author is not Author.AGENT or other.author is Author.AGENT
        if rival and may and other.waiting and not other.decisions:
            proposals.supersede(db, other, user)
    return proposal


def past_uses(calls: Sequence[Invocation], tool: Tool, *, mended: bool) -> list[RecordedUse]:
    """What worked must still work. For a `mended` tool, what failed must now work too."""
    repeatable = {repr(each.arguments): each for each in calls if each.arguments is not None}
    # A result that depends on the project's files has gone stale.
    steady = tool.specification.access is Access.NONE
    return [
        RecordedUse(
            arguments=each.arguments or {},
            result=each.result.value,
            has_result=ok and each.whole and steady,
        )
        for ok in ((True, False) if mended else (True,))
        for each in [c for c in repeatable.values() if c.result.ok is ok][-_REPLAYED_CALLS:]
    ]


def failures(tool: Tool, calls: Sequence[Invocation]) -> list[str]:
    told = (
        f"{call_text(tool.name, each.arguments or {})}: "
        + one_line(each.result.text.removeprefix(tool.name).removeprefix(" failed:"), 200)
        for each in calls
        if not each.result.ok
    )
    return list(dict.fromkeys(told))[-_FAILURES_SHOWN:]


def mending(db: Transaction, profile: str, tool: Tool, author: Author, how: str) -> Origin:
    """The origin of a better version, which keeps that of the first."""
    health = health_of(tables.calls(db, tool.digest))
    first = next((each for each in proposals.everything(db) if each.change.add == tool), None)
    return Origin(
        profile=profile,
        author=author,
        rationale=f"{health.failures} of its {count(health.calls, 'call')} failed. {how}",
        projects=first.projects if first else (),
        finding=first.finding if first else None,
    )


def raise_alarm(db: Transaction, profile: str, tool: Tool, user: str) -> None:
    """Once for each version. Rules cannot mend code, but they can warn agents off what fails."""
    calls = tables.calls(db, tool.digest)
    if not health_of(calls).failing:
        return
    if any(each.change.remove == tool for each in proposals.everything(db)):
        return
    how = (
        "This version warns agents of those calls. With a model, "
        "`woodshed propose --kind tool` mends the code instead."
    )
    warned = replace(tool, cautions=tuple(failures(tool, calls)))
    proposal = draft(db, warned, mending(db, profile, tool, Author.RULE, how))
    proposals.queue(db, proposal, user)

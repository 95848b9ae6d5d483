"""Puts the findings, their proposals and the totals of their runs together."""

from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.findings import Finding, for_report, total_cost
from woodshed.core.projects import Scope
from woodshed.core.proposals import ProposalStatus, settled_findings
from woodshed.core.records import now
from woodshed.core.reports import (
    Observation,
    Report,
    Totals,
    added_up,
    newest,
    stats_from,
    totals_of,
)
from woodshed.loop.diagnose import stage
from woodshed.loop.propose.stage import Draft
from woodshed.store import proposals, runs
from woodshed.store.database import Transaction


def build_report(
    db: Transaction,
    scope: Scope,
    last: int | None,
    found: Sequence[Finding],
    drafts: Sequence[Draft],
) -> Report:
    """It leaves out the findings that are minor, and those whose fix has been decided on."""
    projects, totals = _covered(db, scope, last)
    everything = proposals.everything(db, scope)
    # A finding may be covered by another finding's proposal.
    settled = settled_findings(
        replace(each.proposal, finding=each.finding) for each in drafts if each.proposal
    )
    reasons = {each.finding: each.reason for each in drafts if each.reason}
    problems = for_report(found)
    shown = tuple(
        replace(each, no_fix=reasons.get(each.id)) for each in problems if each.id not in settled
    )
    return Report(
        generated_at=now(),
        projects=projects,
        sources=totals.sources,
        last=last,
        stats=stats_from(totals),
        cost=total_cost(finding.cost for finding in shown),
        findings=shown,
        others=len(found) - len(problems),
        proposals=tuple(each for each in everything if each.needs_action),
        applied=sum(each.status is ProposalStatus.APPLIED for each in everything),
        observation=Observation(),
        failed_detectors=tuple(stage.failed_detectors(db)),
    )


def _covered(db: Transaction, scope: Scope, last: int | None) -> tuple[tuple[str, ...], Totals]:
    if last:
        covered = newest(runs.field(db, scope), last)
        return tuple(sorted({run.project for run in covered})), totals_of(covered)
    by_project = stage.totals(db, scope)
    totals = added_up(list(by_project.values()), runs.count_roots(db, scope))
    return tuple(sorted(by_project)), totals

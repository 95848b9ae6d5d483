"""What repeated mistakes cost, how things are trending, and what needs a decision."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from woodshed.core import trends
from woodshed.core.findings import for_report, total_cost
from woodshed.core.proposals import Proposal, ProposalStatus, settled_findings
from woodshed.core.trends import Period, Sums
from woodshed.web.visits import Page, Visit, page

SPANS = {"30": "30 days", "90": "90 days", "": "All time"}


def overview(visit: Visit) -> Page:
    figures, workspace = visit.figures(), visit.workspace
    scope, proposals = workspace.context.scope(), workspace.proposals.list()
    days = [each for name, each in figures.days.items() if scope is None or name in scope]
    applied = [each for each in proposals if each.status is ProposalStatus.APPLIED]
    to_decide = [each for each in proposals if each.needs_action]
    settled = settled_findings(proposals)
    problems = [each for each in for_report(workspace.findings.list()) if each.id not in settled]
    ours = {each.id for each in proposals}
    return Page(
        "overview.html",
        {
            "sums": trends.added(sums for each in days for sums in each.values()),
            "periods": periods_shown(days, applied, visit.query("days")),
            "spans": SPANS,
            "problems": problems,
            "cost": total_cost(each.cost for each in problems),
            "to_decide": to_decide,
            "applied": applied,
            "watches": [figures.watches[each.id] for each in applied if each.id in figures.watches],
            "alerts": [each for each in visit.browsing.alerts() if each.proposal in ours],
        },
    )


def periods_shown(
    days: Sequence[Mapping[date | None, Sums]], fixes: Sequence[Proposal] = (), span: str = ""
) -> list[Period]:
    """They end with the latest run or fix, so that an old history is no empty chart."""
    dated = [day for each in days for day in each if day]
    if not dated:
        return []
    last = max([*dated, *(each.applied_at.date() for each in fixes if each.applied_at)])
    first = min(dated)
    if span and span in SPANS:
        first = max(first, last - timedelta(int(span) - 1))
    return trends.periods(days, first, last)


ROUTES = [page("/", overview)]

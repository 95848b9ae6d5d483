"""What to fix first, what it costs, and whether the fixes so far have worked."""

from collections.abc import Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from woodshed.core import trends
from woodshed.core.findings import Finding, ranked, total_cost
from woodshed.core.proposals import Proposal, ProposalStatus
from woodshed.core.trends import Days, Period
from woodshed.web.routing import Page, PageRequest, page
from woodshed.workspace.dashboard.figures import Figures

SPANS = {"7": "7 days", "30": "30 days", "90": "90 days", "": "All time"}
_SHOWN = 5


def overview(request: PageRequest) -> Page:
    figures, lists = request.figures, request.lists
    days = figures.field_days(request.scope)
    dated = [day for each in days for day in each if day]
    span = request.query("days") if dated and request.query("days") in SPANS else ""
    # A period ends with the latest run, so that an old history is no empty page.
    since = max(dated) - timedelta(int(span) - 1) if span else None
    problems, unsplit = _since(lists.problems, figures, since) if since else (lists.problems, 0)
    top = [(each, lists.fixes_of(each)) for each in problems[:_SHOWN]]
    shown = {fix.id for _, fixes in top for fix in fixes}
    applied = [each for each in lists.proposals if each.status is ProposalStatus.APPLIED]
    watches = [figures.watches.get(each.id) for each in applied]
    ours = {each.id for each in lists.proposals}
    return Page(
        "overview.html",
        {
            "sums": trends.total(days, since),
            "periods": trends.periods(days, since, max(dated))
            if since
            else periods_of(days, applied),
            "dates": (since or min(dated), max(dated)) if dated else None,
            "spans": SPANS,
            "span": span,
            "problems": problems,
            "unsplit": unsplit,
            "top": top,
            "cost": total_cost(each.cost for each in problems),
            "to_decide": [e for e in lists.proposals if e.needs_action and e.id not in shown],
            "applied": applied,
            "states": request.states(applied),
            "watches": figures.watches,
            "saved": total_cost(each.saved for each in watches if each and each.saved),
            "alerts": [each for each in request.browsing.alerts() if each.proposal in ours],
        },
    )


def _since(problems: Sequence[Finding], figures: Figures, first: date) -> tuple[list[Finding], int]:
    """With the figures of the period, and how many more were seen in it but cannot be split."""
    runs = {name: trends.total([each], first).runs for name, each in figures.days.items()}
    found: list[Finding] = []
    unsplit = 0
    for finding in problems:
        of_runs = sum(runs.get(name, 0) for name in finding.projects)
        if recurrence := figures.recurrences.get(finding.id):
            found += filter(None, [recurrence.since(finding, first, of_runs)])
        elif finding.first_seen and finding.first_seen.date() >= first:
            found.append(replace(finding, of_runs=max(of_runs, finding.runs)))
        elif finding.last_seen and finding.last_seen.date() >= first:
            unsplit += 1
    return ranked(found), unsplit


def periods_of(days: Sequence[Days], fixes: Sequence[Proposal] = ()) -> list[Period]:
    """From the first run to the latest run or fix."""
    dated = [day for each in days for day in each if day]
    if not dated:
        return []
    last = max([*dated, *(each.applied_at.date() for each in fixes if each.applied_at)])
    return trends.periods(days, min(dated), last)


ROUTES = [page("/", overview)]

"""Findings: ranked and searched, each with its evidence and the code around it."""

from starlette.responses import Response

from woodshed.core import trends
from woodshed.core.errors import UsageError
from woodshed.core.findings import Finding, FindingKind
from woodshed.core.proposals import ProposalStatus
from woodshed.web.layout import lay_out
from woodshed.web.routing import Page, PageRequest, action, page, see

_RUNS_A_DOT, _MOST_DOTS = 4, 24


def listing(request: PageRequest) -> Page:
    found = request.lists.closed if request.query("closed") else request.lists.open
    kind, wanted = request.query("kind"), request.lists.mentioning(request.query("q").split())
    numbered = enumerate(found, 1)
    shown, more = request.rows(
        [(n, e) for n, e in numbered if kind in ("", e.kind) and e.id in wanted]
    )
    present = {each.kind for each in found}
    kinds = [each for each in FindingKind if each in present]
    return Page(
        "findings.html", {"ranked": shown, "more": more, "total": len(found), "kinds": kinds}
    )


def evidence(request: PageRequest) -> Page:
    finding = request.workspace.findings.get(request.part("id"))
    place = min(request.page, len(finding.evidence))
    shown = finding.evidence[place - 1] if place else None
    timeline = request.browsing.around(shown) if shown else None
    values = {"shown": shown, "timeline": timeline} | rate_over_time(request, finding)
    return Page("finding.html", _about(request, finding) | values)


def rate_over_time(request: PageRequest, finding: Finding | None) -> dict[str, object]:
    """A period starts on the day of the latest fix, so that none mixes before and after."""
    recurrence = finding and request.figures.recurrences.get(finding.id)
    dated = [day for day in recurrence.days if day] if recurrence else []
    if not (finding and recurrence and dated):
        return {"periods": [], "marked": []}
    marked = [e for e in request.all_lists.fixes_of(finding) if e.status is ProposalStatus.APPLIED]
    edge = max((each.applied_at.date() for each in marked if each.applied_at), default=None)
    most = min(max(trends.total([recurrence.days]).runs // _RUNS_A_DOT, 6), _MOST_DOTS)
    last = max([*dated, edge] if edge else dated)
    periods = trends.periods([recurrence.days], min(dated), last, most, edge)
    return {"periods": periods, "marked": marked}


def graph(request: PageRequest) -> Page:
    finding = request.workspace.findings.get(request.part("id"))
    found = request.workspace.graph.around(finding.id)
    centre = next(node for node in found.nodes if node.id.endswith(f":{finding.id}"))
    drawn = {"graph": found, "layout": lay_out(found, centre)}
    labels = {node.id: node.label for node in found.nodes}
    return Page("graph.html", _about(request, finding) | drawn | {"labels": labels})


def _about(request: PageRequest, finding: Finding) -> dict[str, object]:
    return {"finding": finding, "proposals": request.all_lists.fixes_of(finding)}


def triage(request: PageRequest) -> Response:
    findings, key, choice = request.acting().findings, request.part("id"), request.part("choice")
    if choice == "reopen":
        return see(f"/findings/{findings.reopen(key).id}")
    if choice not in ("dismiss", "resolve"):
        raise UsageError("A finding can be dismissed, resolved or reopened.")
    close = findings.dismiss if choice == "dismiss" else findings.resolve
    return see(f"/findings/{close(key).id}")


ROUTES = [
    page("/findings", listing),
    page("/findings/{id}", evidence),
    page("/findings/{id}/graph", graph),
    action("/findings/{id}/{choice}", triage),
]

"""Findings: ranked and searched, each with its evidence and the code around it."""

from starlette.responses import Response

from woodshed.core.errors import UsageError
from woodshed.core.findings import Finding, FindingKind
from woodshed.web.layout import lay_out
from woodshed.web.visits import Page, Visit, action, page, see

_A_PAGE = 50


def listing(visit: Visit) -> Page:
    found = visit.workspace.findings.list(closed=bool(visit.query("closed")))
    kind, wanted = visit.query("kind"), visit.query("q").casefold().split()
    matching = [
        (rank, each)
        for rank, each in enumerate(found, 1)
        if kind in ("", each.kind) and _mentions(each, wanted)
    ]
    start = (visit.page - 1) * _A_PAGE
    return Page(
        "findings.html",
        {
            "ranked": matching[start : start + _A_PAGE],
            "more": len(matching) > start + _A_PAGE,
            "total": len(found),
            "kinds": [each for each in FindingKind if any(one.kind is each for one in found)],
        },
    )


def _mentions(finding: Finding, words: list[str]) -> bool:
    fix = finding.fix.text if finding.fix else ""
    seen = (f"{each.action} {each.result}" for each in finding.evidence)
    text = " ".join([finding.id, finding.title, finding.detector, fix, *seen]).casefold()
    return all(word in text for word in words)


def evidence(visit: Visit) -> Page:
    finding = visit.workspace.findings.get(visit.part("id"))
    place = min(visit.page, len(finding.evidence))
    shown = finding.evidence[place - 1] if place else None
    timeline = visit.browsing.around(shown) if shown else None
    return Page("finding.html", _about(visit, finding) | {"shown": shown, "timeline": timeline})


def graph(visit: Visit) -> Page:
    finding = visit.workspace.findings.get(visit.part("id"))
    found = visit.workspace.graph.around(finding.id)
    centre = next(node for node in found.nodes if node.id.endswith(f":{finding.id}"))
    drawn = {"graph": found, "layout": lay_out(found, centre)}
    labels = {node.id: node.label for node in found.nodes}
    return Page("graph.html", _about(visit, finding) | drawn | {"labels": labels})


def _about(visit: Visit, finding: Finding) -> dict[str, object]:
    proposals = [each for each in visit.workspace.proposals.list() if each.finding == finding.id]
    return {"finding": finding, "proposals": proposals}


def triage(visit: Visit) -> Response:
    findings, key, choice = visit.acting().findings, visit.part("id"), visit.part("choice")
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

"""Runs in the field and in practice, one run's timeline, and trials."""

from woodshed.core import trends
from woodshed.core.statistics.by_task import effects_by_task
from woodshed.web.pages.overview import periods_shown
from woodshed.web.visits import Page, Visit, page
from woodshed.workspace.dashboard.browsing import EVENTS_A_PAGE

_A_PAGE = 50
_TRIALS_SHOWN = 20


def listing(visit: Visit) -> Page:
    return Page("runs.html", _runs(visit, practice=False))


def practice(visit: Visit) -> Page:
    days = visit.figures().practice
    values = {
        "players": {name: trends.added(each.values()) for name, each in days.items()},
        "periods": periods_shown(list(days.values())),
        "trials": visit.workspace.trials.list()[::-1][:_TRIALS_SHOWN],
    }
    return Page("practice.html", values | _runs(visit, practice=True))


def _runs(visit: Visit, practice: bool) -> dict[str, object]:
    offset = (visit.page - 1) * _A_PAGE
    found = visit.browsing.runs(practice=practice, offset=offset, limit=_A_PAGE + 1)
    return {"runs": found[:_A_PAGE], "more": len(found) > _A_PAGE}


def run(visit: Visit) -> Page:
    event = visit.query("event")
    timeline = visit.browsing.timeline(visit.part("id"), page=visit.page, showing=event)
    shown = timeline.run
    citing = [
        (finding, seen)
        for finding in visit.workspace.findings.list()
        for seen in finding.evidence
        if seen.run == shown.id
    ]
    latest = {(e.name, e.author and e.id): e for e in visit.browsing.feedback(shown.id)}
    values = {"run": shown, "timeline": timeline, "number": timeline.start // EVENTS_A_PAGE + 1}
    return Page("run.html", values | {"citing": citing, "feedback": list(latest.values())})


def trial(visit: Visit) -> Page:
    found = visit.workspace.trials.get(visit.part("id"))
    return Page("trial.html", {"trial": found, "effects": effects_by_task(found)})


ROUTES = [
    page("/runs", listing),
    page("/runs/{id}", run),
    page("/practice", practice),
    page("/practice/{id}", trial),
]

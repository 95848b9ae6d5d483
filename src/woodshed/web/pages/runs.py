"""Runs in the field and in practice, one run's timeline, and trials."""

from datetime import date

from woodshed.core import trends
from woodshed.core.errors import UsageError
from woodshed.core.runs import Outcome
from woodshed.core.task_effects import effects_by_task
from woodshed.web.pages.overview import periods_of
from woodshed.web.routing import ROWS_A_PAGE, Page, PageRequest, page
from woodshed.workspace.dashboard.browsing import EVENTS_A_PAGE
from woodshed.workspace.dashboard.run_index import UNKNOWN_OUTCOME, RunFilter

_TRIALS_SHOWN = 20


def listing(request: PageRequest) -> Page:
    wanted = RunFilter(
        words=tuple(request.query("q").split()),
        client=request.query("client"),
        outcome=request.query("outcome"),
        first=_day(request.query("from")),
        last=_day(request.query("to")),
    )
    index = request.figures.runs
    found = index.matching(request.scope, wanted)
    shown, more = request.rows(found)
    values = {
        "runs": request.browsing.runs([each.id for each in shown]),
        "more": more,
        "total": len({each.root for each in found}),
        "filtered": wanted != RunFilter(),
        "choices": {"client": index.clients(request.scope), "outcome": [*Outcome, UNKNOWN_OUTCOME]},
    }
    return Page("runs.html", values)


def _day(given: str) -> date | None:
    try:
        return date.fromisoformat(given) if given else None
    except ValueError:
        raise UsageError(f"{given!r} is not a day like 2026-03-31.") from None


def practice(request: PageRequest) -> Page:
    days = request.figures.practice_days(request.scope)
    found = request.browsing.practice_runs((request.page - 1) * ROWS_A_PAGE, ROWS_A_PAGE + 1)
    values = {
        "players": {name: trends.total(each) for name, each in days.items()},
        "periods": periods_of([each for some in days.values() for each in some]),
        "trials": request.workspace.trials.list()[::-1][:_TRIALS_SHOWN],
        "runs": found[:ROWS_A_PAGE],
        "more": len(found) > ROWS_A_PAGE,
    }
    return Page("practice.html", values)


def run(request: PageRequest) -> Page:
    browsing = request.browsing
    timeline = browsing.timeline(
        request.part("id"), page=request.page, showing=request.query("event")
    )
    shown = timeline.run
    citing = request.all_lists.citing(shown.id)
    latest = {(e.name, e.author and e.id): e for e in browsing.feedback(shown.id)}
    values = {
        "run": shown,
        "timeline": timeline,
        "number": timeline.start // EVENTS_A_PAGE + 1,
        "failures": browsing.failed_calls(shown.id),
        "parents": browsing.runs([shown.parent] if shown.parent else []),
        "subagents": browsing.runs(request.figures.runs.subagents(shown.id)[::-1]),
        "citing": citing,
        "cited": [seen for each in citing for seen in each.evidence if seen.run == shown.id],
        "feedback": list(latest.values()),
    }
    return Page("run.html", values)


def trial(request: PageRequest) -> Page:
    found = request.workspace.trials.get(request.part("id"))
    return Page("trial.html", {"trial": found, "effects": effects_by_task(found)})


ROUTES = [
    page("/runs", listing),
    page("/runs/{id}", run),
    page("/practice", practice),
    page("/practice/{id}", trial),
]

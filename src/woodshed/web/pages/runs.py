"""Runs in the field and in practice, one run's timeline, and trials."""

from datetime import date

from woodshed.core import trends
from woodshed.core.errors import UsageError
from woodshed.core.runs import Outcome
from woodshed.core.statistics.by_task import effects_by_task
from woodshed.web.pages.overview import periods_of
from woodshed.web.visits import ROWS_A_PAGE, Page, Visit, page
from woodshed.workspace.dashboard.browsing import EVENTS_A_PAGE
from woodshed.workspace.dashboard.run_index import UNKNOWN_OUTCOME, RunFilter

_TRIALS_SHOWN = 20


def listing(visit: Visit) -> Page:
    wanted = RunFilter(
        words=tuple(visit.query("q").split()),
        client=visit.query("client"),
        outcome=visit.query("outcome"),
        first=_day(visit.query("from")),
        last=_day(visit.query("to")),
    )
    index = visit.figures.runs
    found = index.matching(visit.scope, wanted)
    shown, more = visit.rows(found)
    values = {
        "runs": visit.browsing.runs([each.id for each in shown]),
        "more": more,
        "total": len({each.root for each in found}),
        "filtered": wanted != RunFilter(),
        "choices": {"client": index.clients(visit.scope), "outcome": [*Outcome, UNKNOWN_OUTCOME]},
    }
    return Page("runs.html", values)


def _day(given: str) -> date | None:
    try:
        return date.fromisoformat(given) if given else None
    except ValueError:
        raise UsageError(f"{given!r} is not a day like 2026-03-31.") from None


def practice(visit: Visit) -> Page:
    days = visit.figures.practice_days(visit.scope)
    found = visit.browsing.practice_runs((visit.page - 1) * ROWS_A_PAGE, ROWS_A_PAGE + 1)
    values = {
        "players": {name: trends.total(each) for name, each in days.items()},
        "periods": periods_of([each for some in days.values() for each in some]),
        "trials": visit.workspace.trials.list()[::-1][:_TRIALS_SHOWN],
        "runs": found[:ROWS_A_PAGE],
        "more": len(found) > ROWS_A_PAGE,
    }
    return Page("practice.html", values)


def run(visit: Visit) -> Page:
    browsing = visit.browsing
    timeline = browsing.timeline(visit.part("id"), page=visit.page, showing=visit.query("event"))
    shown = timeline.run
    citing = visit.all_lists.citing(shown.id)
    latest = {(e.name, e.author and e.id): e for e in browsing.feedback(shown.id)}
    values = {
        "run": shown,
        "timeline": timeline,
        "number": timeline.start // EVENTS_A_PAGE + 1,
        "failures": browsing.failed_calls(shown.id),
        "parents": browsing.runs([shown.parent] if shown.parent else []),
        "subagents": browsing.runs(visit.figures.runs.subagents(shown.id)[::-1]),
        "citing": citing,
        "cited": [seen for each in citing for seen in each.evidence if seen.run == shown.id],
        "feedback": list(latest.values()),
    }
    return Page("run.html", values)


def trial(visit: Visit) -> Page:
    found = visit.workspace.trials.get(visit.part("id"))
    return Page("trial.html", {"trial": found, "effects": effects_by_task(found)})


ROUTES = [
    page("/runs", listing),
    page("/runs/{id}", run),
    page("/practice", practice),
    page("/practice/{id}", trial),
]

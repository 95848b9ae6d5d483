"""Jobs, and the workers that do them."""

from starlette.responses import Response

from woodshed.web.visits import Page, Visit, action, page, see


def listing(visit: Visit) -> Page:
    jobs = visit.workspace.jobs
    return Page("jobs.html", {"jobs": jobs.list(), "activity": jobs.activity()})


def cancel(visit: Visit) -> Response:
    visit.acting().jobs.cancel(visit.part("id"))
    return see("/jobs")


ROUTES = [page("/jobs", listing), action("/jobs/{id}/cancel", cancel)]

"""Jobs, and the workers that do them."""

from starlette.responses import Response

from woodshed.core.jobs import JobStatus
from woodshed.web.visits import ROWS_A_PAGE, Page, Visit, action, page, see


def listing(visit: Visit) -> Page:
    jobs = visit.workspace.jobs
    status = next((each for each in JobStatus if each == visit.query("status")), None)
    shown, more = visit.rows(jobs.list(status, visit.page * ROWS_A_PAGE + 1))
    return Page(
        "jobs.html", {"jobs": shown, "more": more, "only": status, "activity": jobs.activity()}
    )


def cancel(visit: Visit) -> Response:
    visit.acting().jobs.cancel(visit.part("id"))
    return see("/jobs")


ROUTES = [page("/jobs", listing), action("/jobs/{id}/cancel", cancel)]

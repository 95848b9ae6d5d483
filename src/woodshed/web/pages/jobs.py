"""Jobs, and the workers that do them."""

from starlette.responses import Response

from woodshed.features.jobs.records import JobStatus
from woodshed.web.routing import ROWS_A_PAGE, Page, PageRequest, action, page, see


def listing(request: PageRequest) -> Page:
    jobs = request.workspace.jobs
    status = next((each for each in JobStatus if each == request.query("status")), None)
    shown, more = request.rows(jobs.list(status, request.page * ROWS_A_PAGE + 1))
    return Page(
        "jobs.html", {"jobs": shown, "more": more, "only": status, "activity": jobs.activity()}
    )


def cancel(request: PageRequest) -> Response:
    request.acting().jobs.cancel(request.part("id"))
    return see("/jobs")


ROUTES = [page("/jobs", listing), action("/jobs/{id}/cancel", cancel)]

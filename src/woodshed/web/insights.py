"""Findings as JSON, each with the threads that it comes from and the feedback on those."""

from collections.abc import Callable

import msgspec
from starlette.responses import Response

from woodshed.core.errors import WoodshedError
from woodshed.web.visits import View, Visit, page, status_of


def listing(visit: Visit) -> object:
    return visit.workspace.findings.list(closed=bool(visit.query("closed")))


def one(visit: Visit) -> object:
    finding = visit.workspace.findings.get(visit.part("id"))
    given = (visit.workspace.runs.reflect(each.run).feedback for each in finding.threads)
    return {"finding": finding, "feedback": [each for some in given for each in some]}


def thread(visit: Visit) -> object:
    return visit.workspace.runs.thread(visit.part("id"))


def _as_json(read: Callable[[Visit], object]) -> View:
    def view(visit: Visit) -> Response:
        try:
            value, status = read(visit), 200
        except WoodshedError as error:
            value, status = {"message": str(error)}, status_of(error)
        return Response(msgspec.json.encode(value), status, media_type="application/json")

    return view


ROUTES = [
    page("/api/insights", _as_json(listing)),
    page("/api/insights/{id}", _as_json(one)),
    page("/api/threads/{id}", _as_json(thread)),
]

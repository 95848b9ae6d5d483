"""Findings as JSON, each with the threads that it comes from and the feedback on those."""

from collections.abc import Callable

import msgspec
from starlette.responses import Response

from woodshed.core.errors import WoodshedError
from woodshed.web.routing import PageRequest, View, page, status_of


def listing(request: PageRequest) -> object:
    return request.workspace.findings.list(closed=bool(request.query("closed")))


def one(request: PageRequest) -> object:
    finding = request.workspace.findings.get(request.part("id"))
    given = (request.workspace.runs.reflect(each.run).feedback for each in finding.threads)
    return {"finding": finding, "feedback": [each for some in given for each in some]}


def thread(request: PageRequest) -> object:
    return request.workspace.runs.thread(request.part("id"))


def _as_json(read: Callable[[PageRequest], object]) -> View:
    def view(request: PageRequest) -> Response:
        try:
            value, status = read(request), 200
        except WoodshedError as error:
            value, status = {"message": str(error)}, status_of(error)
        return Response(msgspec.json.encode(value), status, media_type="application/json")

    return view


ROUTES = [
    page("/api/insights", _as_json(listing)),
    page("/api/insights/{id}", _as_json(one)),
    page("/api/threads/{id}", _as_json(thread)),
]

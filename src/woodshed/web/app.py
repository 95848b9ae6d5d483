"""Puts the routes together, and answers for what goes wrong."""

import logging
import re
from pathlib import Path
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from woodshed.core.errors import WoodshedError
from woodshed.features.tokens.records import Role
from woodshed.web import insights, receivers, routing
from woodshed.web.guard import Guard, check_length, read_body
from woodshed.web.pages import (
    findings,
    instructions,
    jams,
    jobs,
    overview,
    profiles,
    recipes,
    review,
    runs,
    writing,
)
from woodshed.web.rendering import render
from woodshed.web.routing import MAX_FORM_BYTES, PageRequest, Service

PAGES = (overview, findings, writing, review, instructions, runs, profiles, jams, recipes, jobs)
PARTS = (*PAGES, insights, receivers)
_OWN_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")
_log = logging.getLogger(__name__)


def build(service: Service, public_origin: str | None) -> ASGIApp:
    app = Starlette(
        routes=[
            *(route for part in PARTS for route in part.ROUTES),
            Route("/sign-in", _sign_in, methods=["POST"]),
            routing.action("/sign-out", _sign_out, Role.READ),
            routing.action("/project", _choose_project, Role.READ),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        exception_handlers=dict.fromkeys(
            (HTTPException, WoodshedError, ClientDisconnect, Exception), _problem
        ),
    )
    app.state.service = service
    return Guard(app, public_origin)


async def _sign_in(request: Request) -> Response:
    check_length(request, MAX_FORM_BYTES)
    secret = routing.form_of(await read_body(request, MAX_FORM_BYTES)).get("token", "")
    response = routing.see(_way_back(request))
    await run_in_threadpool(routing.service_of(request).access.sign_in, request, secret, response)
    return response


def _sign_out(request: PageRequest) -> Response:
    response = routing.see("/")
    routing.service_of(request.http).access.sign_out(request.http, response)
    return response


def _way_back(request: Request) -> str:
    """The page that a visitor was after when they were asked to sign in. Never another site's."""
    if request.method == "POST":
        address = request.query_params.get("next", "")
    else:
        address = routing.address_of(request)
    return address if _OWN_ADDRESS.fullmatch(address) else "/"


def _choose_project(request: PageRequest) -> Response:
    section = request.form.get("section", "")
    response = routing.see(f"/{section}" if section.isalpha() else "/")
    chosen = quote(request.form.get("project", ""), safe="")
    response.set_cookie(routing.project_cookie(request.http), chosen, httponly=True)
    return response


def _problem(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, WoodshedError):
        status, message = routing.status_of(error), str(error)
    elif isinstance(error, ClientDisconnect):
        status, message = 400, "The request was cut short."
    else:
        _log.error("%s %s failed", request.method, request.url.path, exc_info=error)
        status, message = 500, "Woodshed failed. The cause is in `logs/serve.log`."
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"message": message}, status, headers)
    page = render("outside.html", status=status, message=message, back=_way_back(request))
    return HTMLResponse(page, status, headers)

"""Makes a route of a function from a `PageRequest` to a page, with sign-in and error pages."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote, unquote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from woodshed import Workspace
from woodshed.core import gate
from woodshed.core.errors import NotFoundError, RefusedError, StoreError, UsageError, WoodshedError
from woodshed.core.fix_states import FixState
from woodshed.core.projects import Scope
from woodshed.core.proposals import Proposal
from woodshed.features.tokens.records import Role
from woodshed.web.access import Access, Visitor
from woodshed.web.guard import check_length, read_body
from woodshed.web.rendering import render
from woodshed.web.repeats import Repeats
from woodshed.workspace.dashboard.browsing import Browsing
from woodshed.workspace.dashboard.cached import Cached
from woodshed.workspace.dashboard.figures import Figures
from woodshed.workspace.dashboard.lists import Lists
from woodshed.workspace.dashboard.views import Views

T = TypeVar("T")

ROWS_A_PAGE = 50
MAX_FORM_BYTES = 200_000
_MAX_PAGE = 1_000_000
_STATUSES = {NotFoundError: 404, UsageError: 400, RefusedError: 409, StoreError: 503}


@dataclass(frozen=True)
class Service:
    """What all requests share."""

    access: Access
    views: Views
    repeats: Repeats = field(default_factory=Repeats)
    receiving: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Senders queue here, and so cannot take all the threads and connections from the pages."""


@dataclass(frozen=True)
class Page:
    template: str
    values: Mapping[str, Any] = field(default_factory=dict)
    status: int = 200


class PageRequest:
    def __init__(self, request: Request, visitor: Visitor, body: bytes = b"") -> None:
        self.http, self.visitor, self.form = request, visitor, form_of(body)
        self.views = service_of(request).views
        self._figures, self._current = self.views.figures.renewed()
        self.outdated = False
        """Whether the page shows figures that are still being renewed."""
        self.stamp = secrets.token_urlsafe(9)
        """The page's forms send it back, which tells a double click from a second decision."""
        self.workspace = self.views.reading(
            unquote(request.cookies.get(project_cookie(request), ""))
        )
        self.browsing = Browsing(self.workspace.context)

    def acting(self) -> Workspace:
        """For changes, which are made in the visitor's name."""
        return self.views.acting(self.visitor.name)

    def cached(self, cached: Cached[T]) -> T:
        value, current = cached.renewed()
        self.outdated |= not current
        return value

    @property
    def figures(self) -> Figures:
        self.outdated |= not self._current
        return self._figures

    @cached_property
    def all_lists(self) -> Lists:
        """For the page of one record, which may belong to a project other than the chosen one."""
        return self.views.lists()

    @property
    def lists(self) -> Lists:
        return self.all_lists.within(self.scope)

    def states(self, among: Sequence[Proposal]) -> dict[str | None, FixState]:
        """What the files say of those that are applied, by proposal."""
        return {each.proposal: each for each in self.browsing.states(among)}

    @property
    def scope(self) -> Scope:
        return self.workspace.context.scope()

    @property
    def projects(self) -> list[str]:
        return list(self._figures.days)

    @property
    def cannot_decide(self) -> str | None:
        """Why not, to show in place of the buttons. The refusal itself is the gate's."""
        if agent := gate.calling_agent(self.views.context.machine.environment):
            return (
                f"Only a person can decide, and {agent[0]} started this server. "
                "Run `woodshed serve` in a terminal of your own."
            )
        return None if Role.DECIDE in self.visitor.roles else "Your token can read, not decide."

    def part(self, name: str) -> str:
        """Of the path."""
        return str(self.http.path_params[name])

    def query(self, name: str) -> str:
        return self.http.query_params.get(name, "").strip()

    @property
    def page(self) -> int:
        given = self.query("page") or "1"
        if not (given.isdecimal() and len(given) < 10 and 1 <= int(given) <= _MAX_PAGE):
            raise UsageError(f"A page is a number from 1 to {_MAX_PAGE:,}.")
        return int(given)

    def rows(self, every: Sequence[T]) -> tuple[Sequence[T], bool]:
        """Those of this page, and whether more follow."""
        end = self.page * ROWS_A_PAGE
        return every[end - ROWS_A_PAGE : end], len(every) > end

    def link(self, **changes: object) -> str:
        """This page, with other parameters. A new filter starts at the first page."""
        given = {**self.http.query_params, "page": None, "event": None, **changes}
        return "?" + urlencode({name: value for name, value in given.items() if value})


View = Callable[[PageRequest], Page | Response]


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def project_cookie(request: Request) -> str:
    return f"{service_of(request).access.cookie}-project"


def form_of(body: bytes) -> ImmutableMultiDict[str, str]:
    return ImmutableMultiDict(parse_qsl(body.decode(errors="replace")))


def status_of(error: WoodshedError) -> int:
    return next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 422)


def address_of(request: Request) -> str:
    """Its path and query, without any token."""
    query = urlencode([each for each in request.query_params.multi_items() if each[0] != "token"])
    return quote(request.scope["path"]) + (f"?{query}" if query else "")


def see(address: str) -> Response:
    return RedirectResponse(address, 303)


def page(path: str, view: View) -> Route:
    return _route(path, view, "GET", Role.READ)


def action(path: str, view: View, role: Role = Role.DECIDE) -> Route:
    return _route(path, view, "POST", role)


def _route(path: str, view: View, method: str, role: Role) -> Route:
    async def endpoint(request: Request) -> Response:
        check_length(request, MAX_FORM_BYTES)
        if method == "GET" and "token" in request.query_params:
            return await run_in_threadpool(_exchange, request)
        service = service_of(request)
        visitor = await run_in_threadpool(service.access.admit, request, role)
        body = await read_body(request, MAX_FORM_BYTES)

        def answer() -> Awaitable[Response]:
            return run_in_threadpool(lambda: _answer(view, PageRequest(request, visitor, body)))

        if method == "POST" and "stamp" in form_of(body):
            return await service.repeats.once((visitor, request.url.path, body), answer)
        return await answer()

    return Route(path, endpoint, methods=[method])


def _exchange(request: Request) -> Response:
    """The token leaves the address bar at once, so it is not copied along with a link."""
    response = see(address_of(request))
    service_of(request).access.sign_in(request, request.query_params["token"], response)
    return response


def _answer(view: View, request: PageRequest) -> Response:
    try:
        shown = view(request)
    except WoodshedError as error:
        shown = Page("problem.html", {"message": str(error)}, status_of(error))
    if isinstance(shown, Response):
        return shown
    frame = {
        "request": request,
        "status": shown.status,
        "scope": request.scope,
        "waiting": len(request.lists.waiting),
    }
    return HTMLResponse(render(shown.template, **frame, **shown.values), shown.status)

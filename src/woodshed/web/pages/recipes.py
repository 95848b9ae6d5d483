"""Runs of recipes: learning curves, the teacher's decisions, and design galleries."""

from starlette.responses import HTMLResponse, Response

from woodshed.features.recipes.records import RoleResult
from woodshed.web.routing import Page, PageRequest, page

# A gallery shows what models wrote, so it gets an origin of its own, with no script or network.
_APART = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)


def listing(request: PageRequest) -> Page:
    return Page("recipes.html", {"runs": request.browsing.recipe_runs()} | _statuses(request))


def show(request: PageRequest) -> Page:
    run = request.browsing.recipe_run(request.part("id"))
    values = {"run": run, "galleries": request.browsing.recipe_pages(run)}
    return Page("recipe.html", values | _statuses(request))


def _statuses(request: PageRequest) -> dict[str, object]:
    """A run keeps its proposals as they were drafted, so their status is looked up."""
    now = {each.id: each.status for each in request.workspace.proposals.list()}

    def of_role(role: RoleResult) -> list[str]:
        return [now[each.id] for each in role.proposals if each.id in now]

    return {"statuses": of_role}


def gallery(request: PageRequest) -> Response:
    content = request.browsing.recipe_page(request.part("id"), request.part("title"))
    return HTMLResponse(content, headers={"Content-Security-Policy": _APART})


ROUTES = [
    page("/recipes", listing),
    page("/recipes/{id}", show),
    page("/recipes/{id}/{title}", gallery),
]

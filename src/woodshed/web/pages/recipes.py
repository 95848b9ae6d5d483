"""Runs of recipes: learning curves, the teacher's decisions, and design galleries."""

from starlette.responses import HTMLResponse, Response

from woodshed.core.recipe_runs import RoleResult
from woodshed.web.visits import Page, Visit, page

# A gallery shows what models wrote, so it gets an origin of its own, with no script or network.
_APART = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)


def listing(visit: Visit) -> Page:
    return Page("recipes.html", {"runs": visit.browsing.recipe_runs()} | _statuses(visit))


def show(visit: Visit) -> Page:
    run = visit.browsing.recipe_run(visit.part("id"))
    values = {"run": run, "galleries": visit.browsing.recipe_pages(run)}
    return Page("recipe.html", values | _statuses(visit))


def _statuses(visit: Visit) -> dict[str, object]:
    """A run keeps its proposals as they were drafted, so their status is looked up."""
    now = {each.id: each.status for each in visit.workspace.proposals.list()}

    def of_role(role: RoleResult) -> list[str]:
        return [now[each.id] for each in role.proposals if each.id in now]

    return {"statuses": of_role}


def gallery(visit: Visit) -> Response:
    content = visit.browsing.recipe_page(visit.part("id"), visit.part("title"))
    return HTMLResponse(content, headers={"Content-Security-Policy": _APART})


ROUTES = [
    page("/recipes", listing),
    page("/recipes/{id}", show),
    page("/recipes/{id}/{title}", gallery),
]

"""Profiles: what each has been taught, how it got there, and what it has earned."""

from itertools import pairwise

from woodshed.core.components import Capsule
from woodshed.core.errors import NotFoundError
from woodshed.core.profiles import Profile, diff
from woodshed.web.pages.overview import periods_of
from woodshed.web.routing import Page, PageRequest, page

_VERSIONS_A_PAGE = 20


def listing(request: PageRequest) -> Page:
    return Page("profiles.html", {"profiles": request.workspace.profiles.list()})


def show(request: PageRequest) -> Page:
    workspace = request.workspace
    versions = _versions(request, request.part("name"))
    live = versions[-1]
    applied = [each for each in request.all_lists.proposals if each.profile == live.name]
    states = request.states(applied)
    start = (request.page - 1) * _VERSIONS_A_PAGE
    steps = list(pairwise(versions))[::-1][start:]
    capsules = [each for each in live.components if isinstance(each, Capsule)]
    return Page(
        "profile.html",
        {
            "profile": live,
            "states": {
                e.change.component.id: states[e.id]
                for e in applied
                if e.id in states and e.change.add in live.components
            },
            "history": [
                (after, diff(before.components, after.components, ("before", "after")))
                for before, after in steps[:_VERSIONS_A_PAGE]
            ],
            "more": len(steps) > _VERSIONS_A_PAGE,
            "skills": [workspace.capsules.progress(live.name, each) for each in capsules],
            "growth": workspace.jams.growth(live.name),
            "periods": periods_of(request.figures.practice_days(request.scope).get(live.name, [])),
        },
    )


def _versions(request: PageRequest, name: str) -> list[Profile]:
    """From the empty one. A proposal names its profile before anything has been applied to it."""
    profiles = request.workspace.profiles
    try:
        return [profiles.get(name, 0), *profiles.history(name)]
    except NotFoundError:
        if any(each.profile == name for each in request.all_lists.proposals):
            return [Profile(name=name)]
        raise


ROUTES = [page("/profiles", listing), page("/profiles/{name:path}", show)]

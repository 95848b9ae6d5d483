"""Profiles: what each has been taught, how it got there, and what it has earned."""

from itertools import pairwise

from woodshed.core.components import Capsule
from woodshed.core.errors import NotFoundError
from woodshed.core.profiles import Profile, diff
from woodshed.web.pages.overview import periods_of
from woodshed.web.visits import Page, Visit, page

_VERSIONS_A_PAGE = 20


def listing(visit: Visit) -> Page:
    return Page("profiles.html", {"profiles": visit.workspace.profiles.list()})


def show(visit: Visit) -> Page:
    workspace = visit.workspace
    versions = _versions(visit, visit.part("name"))
    live = versions[-1]
    applied = [each for each in visit.all_lists.proposals if each.profile == live.name]
    states = visit.states(applied)
    start = (visit.page - 1) * _VERSIONS_A_PAGE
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
            "periods": periods_of(visit.figures.practice_days(visit.scope).get(live.name, [])),
        },
    )


def _versions(visit: Visit, name: str) -> list[Profile]:
    """From the empty one. A proposal names its profile before anything has been applied to it."""
    profiles = visit.workspace.profiles
    try:
        return [profiles.get(name, 0), *profiles.history(name)]
    except NotFoundError:
        if any(each.profile == name for each in visit.all_lists.proposals):
            return [Profile(name=name)]
        raise


ROUTES = [page("/profiles", listing), page("/profiles/{name:path}", show)]

"""Profiles: what each has been taught, how it got there, and what it has earned."""

from itertools import pairwise

from woodshed.core.components import Capsule
from woodshed.core.profiles import Profile, diff
from woodshed.web.pages.overview import periods_shown
from woodshed.web.visits import Page, Visit, page

_VERSIONS_A_PAGE = 20


def listing(visit: Visit) -> Page:
    return Page("profiles.html", {"profiles": visit.workspace.profiles.list()})


def show(visit: Visit) -> Page:
    workspace = visit.workspace
    live = workspace.profiles.get(visit.part("name"))
    versions = [Profile(name=live.name), *workspace.profiles.history(live.name)]
    start = (visit.page - 1) * _VERSIONS_A_PAGE
    steps = list(pairwise(versions))[::-1][start:]
    capsules = [each for each in live.components if isinstance(each, Capsule)]
    return Page(
        "profile.html",
        {
            "profile": live,
            "history": [
                (after, diff(before.components, after.components, ("before", "after")))
                for before, after in steps[:_VERSIONS_A_PAGE]
            ],
            "more": len(steps) > _VERSIONS_A_PAGE,
            "skills": [workspace.capsules.progress(live.name, each) for each in capsules],
            "growth": workspace.jams.growth(live.name),
            "periods": periods_shown([visit.figures().practice.get(live.name, {})]),
        },
    )


ROUTES = [page("/profiles", listing), page("/profiles/{name:path}", show)]

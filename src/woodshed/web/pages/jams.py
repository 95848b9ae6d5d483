"""Jams and their leaderboards."""

from woodshed.web.visits import Page, Visit, page

_SHOWN = 100


def listing(visit: Visit) -> Page:
    return Page("jams.html", {"ledgers": visit.workspace.jams.list()})


def show(visit: Visit) -> Page:
    jams = visit.workspace.jams
    ledger = jams.inspect(visit.part("id"))
    return Page(
        "jam.html",
        {
            "ledger": ledger,
            "standings": jams.leaderboard(ledger.jam.id, top=_SHOWN),
            "authors": {each.id: each.profile for each in ledger.submissions},
            "reviews": ledger.reviews[::-1][:_SHOWN],
        },
    )


ROUTES = [page("/jams", listing), page("/jams/{id}", show)]

"""Jams and their leaderboards."""

from woodshed.web.visits import Page, Visit, page

_SHOWN = 100


def listing(visit: Visit) -> Page:
    return Page("jams.html", {"ledgers": visit.workspace.jams.list()})


def show(visit: Visit) -> Page:
    jams = visit.workspace.jams
    ledger = jams.inspect(visit.part("id"))
    entered = {each.profile for each in ledger.submissions}
    return Page(
        "jam.html",
        {
            "ledger": ledger,
            "standings": jams.leaderboard(ledger.jam.id, top=_SHOWN),
            "failed": [each for each in ledger.submissions[::-1] if not each.passed][:_SHOWN],
            "absent": [name for name in ledger.jam.players if entered and name not in entered],
            "authors": {each.id: each.profile for each in ledger.submissions},
            "reviews": ledger.reviews[::-1][:_SHOWN],
        },
    )


ROUTES = [page("/jams", listing), page("/jams/{id}", show)]

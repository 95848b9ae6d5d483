"""Jams and their leaderboards."""

from woodshed.web.routing import Page, PageRequest, page

_SHOWN = 100


def listing(request: PageRequest) -> Page:
    return Page("jams.html", {"ledgers": request.workspace.jams.list()})


def show(request: PageRequest) -> Page:
    jams = request.workspace.jams
    ledger = jams.inspect(request.part("id"))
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

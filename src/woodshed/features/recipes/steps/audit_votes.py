"""`browser/audit-votes`: notes how often each critic agreed with the browser's measure.

Its result is empty, so no later step can learn from the measure.
"""

from collections.abc import Sequence

from woodshed.features.recipes import judging
from woodshed.features.recipes.commands import Call, Command, Params, Result
from woodshed.features.recipes.committee import Ballot
from woodshed.features.recipes.legibility import measure
from woodshed.features.recipes.state import RecipeState
from woodshed.integrations.browser import Browser, require_browser


class AuditParams(Params, frozen=True, kw_only=True):
    ballots: tuple[Ballot, ...]


def audit(state: RecipeState, calls: Sequence[Call[AuditParams]]) -> list[Result]:
    ballots = [each for call in calls for each in call.params.ballots]
    pages = {page for each in ballots for page in each.pages}
    with Browser() as browser:
        scores = {page: measure(browser.layout(page)).score for page in pages}
    for ballot in ballots:
        critic, measured = state.member(ballot.critic), [scores[p] for p in ballot.pages]
        judging.audit(state, critic, ballot.preference, measured)
    return [{} for _ in calls]


COMMAND = Command(
    name="browser/audit-votes", params=AuditParams, run=audit, prepare=lambda _: require_browser()
)

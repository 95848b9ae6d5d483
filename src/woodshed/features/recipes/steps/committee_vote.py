"""`ai/committee-vote`: the judges compare every pair of screenshots, and the best one wins."""

import random
from itertools import combinations

import msgspec

from woodshed.core.errors import WoodshedError
from woodshed.features.recipes import dynamics, judging
from woodshed.features.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.features.recipes.committee import Ballot, opinion
from woodshed.features.recipes.pages import Shot
from woodshed.features.recipes.state import RecipeState


class VoteParams(Params, frozen=True, kw_only=True):
    shots: tuple[Shot, ...]
    target_role: str | None = None
    criterion: str = ""
    words: dict[str, str] = msgspec.field(default_factory=dict)
    """By critic: words on the page that it is to read."""
    shuffled: bool = False
    """For a control: the votes are cast as usual, and then dealt to the screenshots at random."""


def vote(state: RecipeState, call: Call[VoteParams]) -> Result:
    """The recipe's decision rule settles each pair. The best has most wins, less its losses."""
    params = call.params
    author = state.member(params.target_role or call.exchange.speaker).name
    critics = dynamics.judges_of(state.recipe, author)
    if not critics:
        raise WoodshedError(f"No role may judge {author}. Add a teacher, a peer or a validator.")
    if strangers := set(params.words) - set(critics):
        raise WoodshedError(f"words: `{min(strangers)}` is none of {', '.join(critics)}.")
    distinct: dict[bytes, Shot] = {}
    for shot in params.shots:
        distinct.setdefault(shot.png, shot)
    if len(distinct) < 2:
        return {"decided": False, "ballots": [], "text": "There were no two pages to compare."}
    images, shots = list(distinct), list(distinct.values())
    if params.shuffled:
        random.Random(state.seed("shuffle", call.exchange.number)).shuffle(shots)
    opinions = {
        name: opinion(
            state, state.members[name], images, params.words.get(name, ""), params.criterion
        )
        for name in critics
    }
    points, ballots = [0] * len(shots), []
    for pair in combinations(range(len(shots)), 2):
        cast = {name: prefers(*pair) for name, prefers in opinions.items()}
        pages = shots[pair[0]].page, shots[pair[1]].page
        ballots += [Ballot(critic=name, pages=pages, preference=cast[name]) for name in cast]
        if (won := judging.winner(state, cast)) is not None:
            points[pair[won]] += 1
            points[pair[1 - won]] -= 1
    if not any(points):
        return {"decided": False, "ballots": ballots, "text": "The critics did not agree."}
    best, worst = (shots[points.index(pick(points))].text for pick in (max, min))
    text = f"Chosen as the best of {len(shots)}."
    return {"decided": True, "best": best, "worst": worst, "ballots": ballots, "text": text}


COMMAND = Command(name="ai/committee-vote", params=VoteParams, run=one_by_one(vote))

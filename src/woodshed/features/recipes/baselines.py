"""What a role's held-out exercises yield to a plain rule. A gain means little below that."""

from collections.abc import Callable, Mapping
from functools import partial
from statistics import fmean

from woodshed.core.similarity import key_words
from woodshed.core.tasks import Split
from woodshed.features.recipes import buffer
from woodshed.features.recipes.checks import mark
from woodshed.features.recipes.state import Member, RecipeState

LOOKUP = "keyword lookup"


def measure(state: RecipeState, member: Member) -> None:
    exercises = state.recipe.split(Split.HELD_OUT)
    rules: dict[str, Callable[[str], str]] = {
        name: partial(_by_rule, replies) for name, replies in member.role.baselines.items()
    }
    examples = buffer.usable(state, member, buffer.everything(state, member))
    if examples:
        rules[LOOKUP] = partial(_by_lookup, {each.request: each.target or "" for each in examples})
    scores = {}
    for name, rule in rules.items() if exercises else ():
        replies = [(each, rule(member.role.asked(each))) for each in exercises]
        marks = mark(state, member, replies, exam=name)
        scores[name] = round(fmean(each.score if each else 0 for each in marks), 4)
    if scores:
        best = max(scores, key=scores.__getitem__)
        state.update(member, "examined", baseline=scores[best], baseline_rule=best)


def _by_rule(replies: Mapping[str, str], request: str) -> str:
    return next((reply for text, reply in replies.items() if text in request), "")


def _by_lookup(taught: Mapping[str, str], request: str) -> str:
    """The good reply to the practice request that has most of the same words."""
    words = key_words(request)
    return taught[
        max(taught, key=lambda e: len(words & key_words(e)) / len(words | key_words(e) | {""}))
    ]

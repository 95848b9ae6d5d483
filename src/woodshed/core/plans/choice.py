"""Chooses among the plans that fit a request, by Thompson sampling."""

from collections.abc import Iterable, Mapping
from random import Random

from woodshed.core.components.plan import Plan
from woodshed.core.records import Record
from woodshed.core.similarity import key_words


class Score(Record, frozen=True, kw_only=True):
    """How the runs that followed a plan ended."""

    successes: int = 0
    failures: int = 0


def fits(plan: Plan, request: str) -> bool:
    cues = key_words(" ".join(plan.cues))
    return 3 * len(cues & key_words(request)) >= 2 * len(cues)


def choose(
    plans: Iterable[Plan], request: str, scores: Mapping[str, Score], random: Random
) -> Plan | None:
    """Each plan is chosen as often as it is likely to be the best, so a new one gets its turn.

    A plan made for this kind of request comes before one that fits every request.
    """

    def draw(plan: Plan) -> tuple[bool, float]:
        score = scores.get(plan.id, Score())
        return bool(plan.cues), random.betavariate(score.successes + 1, score.failures + 1)

    return max((plan for plan in plans if fits(plan, request)), key=draw, default=None)

"""Asks models which of two replies is better, and keeps their record against checks.

Small models pass almost any reply that they see alone, and favour one place in a pair. So a
judge only ever sees pairs, and each pair in both orders.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from woodshed.core.models import Turn
from woodshed.core.text import excerpt
from woodshed.features.recipes import dynamics
from woodshed.features.recipes.records import Agreement
from woodshed.features.recipes.state import Member, RecipeState

_SHOWN_CHARS = 3000


def preference(
    state: RecipeState, judge: Member, request: str, pair: tuple[str, str], criterion: str = ""
) -> float:
    """Above 0.5 if the judge prefers the first. One that sticks to a place gives 0.5."""
    model, shares = state.model(judge), []
    for first, second in (pair, pair[::-1]):
        parts = {"Request": request, "Reply A": first, "Reply B": second}
        shown = [f"{label}:\n{excerpt(text, _SHOWN_CHARS)}" for label, text in parts.items()]
        question = "\n\n".join(filter(None, [*shown, criterion, "Which reply is better, A or B?"]))
        reply = model.choose(briefed(state, judge, question), ("A", "B"))
        shares.append(reply.probabilities["A"] if reply.probabilities else float(reply.text == "A"))
    return (shares[0] + 1 - shares[1]) / 2


def briefed(state: RecipeState, judge: Member, question: str) -> Sequence[Turn]:
    """A question to a role as a teacher, with its instructions and the recipe's teaching style."""
    style = state.recipe.team_dynamics.learning_dynamics.teaching_style
    lines = (judge.role.instructions, style and f"Your teaching style: {style}.")
    system = "\n".join(filter(None, lines))
    return [*[Turn(role="system", text=system)] * bool(system), Turn(text=question)]


def winner(state: RecipeState, preferences: Mapping[str, float]) -> int | None:
    """0 or 1 by the recipe's decision rule, or None if the judges do not settle it."""
    for index, sign in enumerate((1, -1)):
        votes = {name: sign * (each - 0.5) > 0 for name, each in preferences.items()}
        if dynamics.carried(state.recipe, votes):
            return index
    return None


def audit(state: RecipeState, judge: Member, preferred: float, scores: Sequence[float]) -> None:
    """Notes whether a preference agrees with the checks' scores of the pair, if those differ."""
    if scores[0] == scores[1]:
        return
    records = {each.judge: each for each in state.run.judges}
    record = records.get(judge.name) or Agreement(judge=judge.name, model=judge.model)
    agreed = (preferred - 0.5) * (scores[0] - scores[1]) > 0
    records[judge.name] = replace(record, pairs=record.pairs + 1, agreed=record.agreed + agreed)
    state.save("judged", judges=tuple(records.values()))

"""`ai/observe-team-work`: a teacher judges and corrects every role that has replied."""

from collections.abc import Sequence
from typing import Any

from woodshed.features.recipes.commands import Call, Command, Params, Result
from woodshed.features.recipes.observing import observe
from woodshed.features.recipes.state import RecipeState
from woodshed.features.recipes.templates import as_text

# What recipes for a team of developer, reviewer and qa expect the results to be called.
_KNOWN_AS = {
    "reviewerFeedback": "peerCoaching",
    "developerQuality": "developerCodeQuality",
    "reviewerQuality": "peerReviewQuality",
    "qaQuality": "qaTestQuality",
}


class TeamParams(Params, frozen=True, kw_only=True):
    observe_prompt: str = ""
    team_context: dict[str, Any] | None = None
    """By role: more for the teacher to know, where no check can judge."""


def observe_team(state: RecipeState, calls: Sequence[Call[TeamParams]]) -> list[Result]:
    teacher = state.member(calls[0].role or state.recipe.orchestrator)
    decisions: list[dict[str, Any]] = [{} for _ in calls]
    for name, student in state.members.items():
        own = {
            index: (call.exchange, _criterion(call.params, name))
            for index, call in enumerate(calls)
            if name in call.exchange.replies and name != teacher.name
        }
        seen = observe(state, teacher, student, [*own.values()]) if own else []
        for index, result in zip(own, seen, strict=True):
            decisions[index][f"{name}Feedback"] = result["feedback"]
            decisions[index][f"{name}Quality"] = result["quality"]
    for each in decisions:
        each |= {alias: each[key] for key, alias in _KNOWN_AS.items() if key in each}
    return [{"teachingDecisions": each} for each in decisions]


def _criterion(params: TeamParams, role: str) -> str:
    return f"{as_text((params.team_context or {}).get(role))}\n{params.observe_prompt}".strip()


COMMAND = Command(name="ai/observe-team-work", params=TeamParams, run=observe_team)

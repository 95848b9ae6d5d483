"""`genome/multi-agent-learn`: a whole team learns from how its work turned out."""

from collections.abc import Sequence

from woodshed.core.runs import Judge
from woodshed.features.recipes import buffer, learning, teacher
from woodshed.features.recipes.commands import Call, Command, Params, Result
from woodshed.features.recipes.format import Coordination, Share
from woodshed.features.recipes.interactions import GOOD, Interaction
from woodshed.features.recipes.state import RecipeState
from woodshed.features.recipes.tables import interactions


class TeamParams(Params, frozen=True, kw_only=True):
    outcome: Share | bool | None = None
    """The team's score on this message."""
    participants: tuple[str, ...] = ()
    """By default, every role that learns."""
    decision_prompt: str = ""


def learn(state: RecipeState, calls: Sequence[Call[TeamParams]]) -> list[Result]:
    for call in calls:
        _share(state, call)
    last, learned = calls[-1], {}
    for member in [state.member(each) for each in last.params.participants] or (state.learners):
        domain = member.role.learning_domain
        if reason := teacher.not_yet(state, member, domain):
            learned[member.name] = {"trained": False, "text": reason}
            continue
        made = teacher.decide(state, member, domain, last.role, last.params.decision_prompt)
        declined = {"trained": False, "text": made.reasoning}
        learned[member.name] = learning.carry_out(state, made) if made.train else declined
    return [learned for _ in calls]


def _share(state: RecipeState, call: Call[TeamParams]) -> None:
    """Collaborators share the outcome. Competitors learn the winner's reply."""
    named, outcome = call.params.participants, call.params.outcome
    keys = [key for role, key in call.exchange.captured.items() if not named or role in named]
    with state.services.store.read() as db:
        work = [each for key in keys if (each := interactions.get(db, key))]
    pattern = state.recipe.team_dynamics.coordination_pattern
    for each in work:
        if pattern is Coordination.COLLABORATIVE and outcome is not None and each.quality is None:
            buffer.attach(state, each.id, Judge.CHECK, "team", float(outcome))
        if pattern is Coordination.COMPETITIVE and (best := _beaten_by(each, work)):
            comment = f"{best.profile} did better."
            buffer.attach(state, each.id, Judge.MODEL, "team", None, comment, best.output)


def _beaten_by(own: Interaction, work: Sequence[Interaction]) -> Interaction | None:
    best = max((e for e in work if e.request == own.request), key=lambda each: each.quality or 0)
    return (
        best if (best.quality or 0) >= GOOD and (best.quality or 0) > (own.quality or 0) else None
    )


COMMAND = Command(
    name="genome/multi-agent-learn",
    params=TeamParams,
    run=learn,
    ignored=("domain",),
    needs_teacher=True,
    decides=True,
)

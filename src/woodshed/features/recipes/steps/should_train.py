"""`ai/should-trigger-training`: the teacher decides whether, why and how a role trains."""

from collections.abc import Sequence

from woodshed.core.errors import WoodshedError
from woodshed.features.recipes import buffer, teacher
from woodshed.features.recipes.commands import Call, Command, Params, Result
from woodshed.features.recipes.state import RecipeState


class DecisionParams(Params, frozen=True, kw_only=True):
    persona_id: str | None = None
    role_id: str | None = None
    domain: str | None = None
    decision_prompt: str = ""
    accumulated_examples: str | None = None
    recent_performance: str | None = None
    """Both are told to the teacher beside the buffer's own figures."""


def decide_once(state: RecipeState, calls: Sequence[Call[DecisionParams]]) -> list[Result]:
    """The messages of a round share one buffer, so only the last of them asks about it."""
    last = {(e.params.role_id, e.params.persona_id, e.params.domain): e for e in calls}
    later = {"shouldTrain": False, "reasoning": "A later message of this round decides."}
    return [
        should_train(state, call) if any(call is each for each in last.values()) else later
        for call in calls
    ]


def should_train(state: RecipeState, call: Call[DecisionParams]) -> Result:
    params = call.params
    learner = state.member(params.role_id or params.persona_id)
    domain = params.domain or learner.role.learning_domain
    if not (call.role or state.recipe.orchestrator):
        raise WoodshedError("No role teaches, so none can decide.")
    if reason := teacher.not_yet(state, learner, domain):
        return {"shouldTrain": False, "reasoning": reason, "text": reason}
    told = {"Examples": params.accumulated_examples, "Performance": params.recent_performance}
    lines = [*(f"{key}: {value}" for key, value in told.items() if value), params.decision_prompt]
    made = teacher.decide(state, learner, domain, call.role, "\n".join(lines).strip())
    result: Result = {
        "shouldTrain": made.train,
        "reasoning": made.reasoning,
        "text": made.reasoning,
    }
    if made.train:
        new = enumerate(buffer.new(state, learner, domain))
        result["trainingParams"] = {
            "method": made.method.value,
            "learningRate": made.learning_rate,
            "epochs": made.epochs,
            "selectedExamples": [index for index, each in new if each.id in made.selected],
        }
    return result


COMMAND = Command(
    name="ai/should-trigger-training",
    params=DecisionParams,
    run=decide_once,
    needs_teacher=True,
    decides=True,
)

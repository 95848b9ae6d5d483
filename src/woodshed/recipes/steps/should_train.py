"""`ai/should-trigger-training`: the teacher decides whether, why and how a role trains."""

from woodshed.core.errors import WoodshedError
from woodshed.recipes import buffer, teacher
from woodshed.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.recipes.rehearsal import Rehearsal


class DecisionParams(Params, frozen=True, kw_only=True):
    persona_id: str | None = None
    role_id: str | None = None
    domain: str | None = None
    decision_prompt: str = ""
    accumulated_examples: str | None = None
    recent_performance: str | None = None
    """Both are told to the teacher beside the buffer's own figures."""


def should_train(rehearsal: Rehearsal, call: Call[DecisionParams]) -> Result:
    params = call.params
    learner = rehearsal.member(params.role_id or params.persona_id)
    domain = params.domain or learner.role.learning_domain
    if not (call.role or rehearsal.recipe.orchestrator):
        raise WoodshedError("No role teaches, so none can decide.")
    if reason := teacher.not_yet(rehearsal, learner, domain):
        return {"shouldTrain": False, "reasoning": reason, "text": reason}
    told = {"Examples": params.accumulated_examples, "Performance": params.recent_performance}
    lines = [*(f"{key}: {value}" for key, value in told.items() if value), params.decision_prompt]
    made = teacher.decide(rehearsal, learner, domain, call.role, "\n".join(lines).strip())
    result: Result = {
        "shouldTrain": made.train,
        "reasoning": made.reasoning,
        "text": made.reasoning,
    }
    if made.train:
        new = enumerate(buffer.new(rehearsal, learner, domain))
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
    run=one_by_one(should_train),
    needs_teacher=True,
    decides=True,
)

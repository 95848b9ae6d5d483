"""`genome/capture-feedback`: attaches a score, a comment or a better reply to an interaction."""

from woodshed.core.errors import WoodshedError
from woodshed.core.runs import Judge
from woodshed.features.recipes import buffer, dynamics
from woodshed.features.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.features.recipes.format import Share
from woodshed.features.recipes.state import RecipeState


class FeedbackParams(Params, frozen=True, kw_only=True):
    target_role: str | None = None
    feedback_role: str | None = None
    """Without one, the score is a check's."""
    feedback_content: str | None = None
    quality_score: Share | None = None
    correction: str | None = None
    """By default, the one that came with this role's observation of the target."""
    interaction_id: str | None = None
    """By default, the target's latest interaction on this message, and never another's."""


def capture(state: RecipeState, call: Call[FeedbackParams]) -> Result:
    exchange, params, recipe = call.exchange, call.params, state.recipe
    target = state.member(params.target_role or exchange.speaker).name
    key = params.interaction_id or exchange.captured.get(target)
    author, judge, correction = params.feedback_role or call.role, Judge.CHECK, params.correction
    if author:
        author = state.member(author).name
        if author not in dynamics.judges_of(recipe, target):
            return {"captured": False, "text": f"{author} has no say on the work of {target}."}
        seen = exchange.observations.get((author, target), {})
        checked = seen.get("checked") and seen.get("quality") == params.quality_score
        judge = Judge.CHECK if checked else Judge.MODEL
        correction = correction or seen.get("correction")
        correction = correction if dynamics.may_correct(recipe, author) else None
    if key is None:
        return {"captured": False, "text": f"Nothing of {target} was captured for this message."}
    score, comment = params.quality_score, params.feedback_content
    kept = buffer.attach(state, key, judge, author or "check", score, comment, correction)
    if kept is None:
        raise WoodshedError(f"No interaction has the id {key!r}.")
    if kept.quality is not None:
        exchange.scores[kept.id] = kept.quality
    return {"captured": True, "quality": kept.quality}


COMMAND = Command(
    name="genome/capture-feedback",
    params=FeedbackParams,
    run=one_by_one(capture),
    ignored=("domain", "feedbackType"),
)

"""`ai/should-respond`: whether a role should answer this message."""

from woodshed.features.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.features.recipes.state import RecipeState
from woodshed.features.recipes.templates import as_text


def should_respond(state: RecipeState, call: Call[Params]) -> Result:
    """Mentions settle it. Only where the strategy has rules and none does is the model asked."""
    member, message = state.member(call.role), call.exchange.exercise.prompt
    named = [name for name in state.members if f"@{name}".casefold() in message.casefold()]
    if named:
        return {"shouldRespond": member.name in named, "text": f"It is for {', '.join(named)}."}
    given = (state.recipe.strategy.get(key) for key in ("responseRules", "decisionCriteria"))
    rules = [f"- {as_text(rule)}" for each in given if isinstance(each, list) for rule in each]
    answered = [f"{each.author} has answered: {each.text}" for each in call.exchange.posts]
    if not (rules and answered):
        return {"shouldRespond": True, "text": "Nothing speaks against it."}
    question = f"Should {member.name} respond too, yes or no?"
    prompt = "\n".join(["Rules:", *rules, f"A person wrote: {message}", *answered, question])
    reply = state.model(member).choose(prompt, ("yes", "no"))
    return {"shouldRespond": reply.text == "yes", "text": "By the strategy's rules."}


COMMAND = Command(
    name="ai/should-respond",
    params=Params,
    run=one_by_one(should_respond),
    ignored=("ragContext", "strategy"),
)

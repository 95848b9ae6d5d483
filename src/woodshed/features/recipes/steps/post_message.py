"""`ai/post-message`: puts a reply into the conversation, for people and other roles to read."""

from woodshed.core.errors import WoodshedError
from woodshed.features.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.features.recipes.state import Post, RecipeState
from woodshed.features.recipes.templates import as_text


class PostParams(Params, frozen=True, kw_only=True):
    text: str | None = None
    """By default, the role's latest reply."""


def post(state: RecipeState, call: Call[PostParams]) -> Result:
    exchange, text = call.exchange, call.params.text
    author = state.member(call.role or exchange.speaker).name
    if text is None and author not in exchange.replies:
        if call.role is None:  # Nobody chose to respond.
            return {"posted": False}
        raise WoodshedError(f"{author} has not replied. Give the step a `text`, or a condition.")
    exchange.posts.append(Post(author, as_text(exchange.replies[author]) if text is None else text))
    state.services.audience.posted(exchange.posts[-1])
    return {"posted": True, "text": exchange.posts[-1].text}


COMMAND = Command(name="ai/post-message", params=PostParams, run=one_by_one(post))

"""`ai/post-message`: puts a reply into the conversation, for people and other roles to read."""

from woodshed.core.errors import WoodshedError
from woodshed.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.recipes.rehearsal import Post, Rehearsal
from woodshed.recipes.templates import as_text


class PostParams(Params, frozen=True, kw_only=True):
    text: str | None = None
    """By default, the role's latest reply."""


def post(rehearsal: Rehearsal, call: Call[PostParams]) -> Result:
    scene, text = call.scene, call.params.text
    author = rehearsal.member(call.role or scene.speaker).name
    if text is None and author not in scene.replies:
        if call.role is None:  # Nobody chose to respond.
            return {"posted": False}
        raise WoodshedError(f"{author} has not replied. Give the step a `text`, or a condition.")
    scene.posts.append(Post(author, as_text(scene.replies[author]) if text is None else text))
    rehearsal.venue.audience.posted(scene.posts[-1])
    return {"posted": True, "text": scene.posts[-1].text}


COMMAND = Command(name="ai/post-message", params=PostParams, run=one_by_one(post))

"""How critics compare screenshots. They see pixels: never the CSS, and never a measurement."""

from collections.abc import Callable, Sequence

from woodshed.core.models import Model, Turn
from woodshed.core.records import Record
from woodshed.integrations.browser import Page
from woodshed.integrations.models.adapters import base_of
from woodshed.recipes.judging import briefed
from woodshed.recipes.rehearsal import Member, Rehearsal

_READ = "What does the text say?"
_COMPARE = "The first screenshot is A and the second is B. Which design is better, A or B?"

Preference = Callable[[int, int], float]
"""By two indexes: above 0.5 if the critic prefers the first."""


class Ballot(Record, frozen=True, kw_only=True):
    critic: str
    pages: tuple[Page, Page]
    preference: float


def opinion(
    rehearsal: Rehearsal, critic: Member, images: Sequence[bytes], words: str, criterion: str
) -> Preference:
    """A local critic that was given `words` tries to read them. Any other is asked outright."""
    model = rehearsal.model(critic)
    if words and base_of(critic.model):
        ease = [_ease(model, image, words) for image in images]
        return lambda a, b: 0.5 if ease[a] == ease[b] else float(ease[a] > ease[b])

    def share(first: int, second: int) -> float:
        *brief, asked = briefed(rehearsal, critic, f"{criterion}\n\n{_COMPARE}".strip())
        turn = Turn(text=asked.text, images=(images[first], images[second]))
        reply = model.choose([*brief, turn], ("A", "B"))
        return reply.probabilities["A"] if reply.probabilities else float(reply.text == "A")

    return lambda a, b: (share(a, b) + 1 - share(b, a)) / 2


def _ease(model: Model, image: bytes, words: str) -> float:
    """How likely the critic is to read `words` at a glance.

    A small vision model has no taste to ask for, and given a close look it reads grey on navy as
    well as white. At low resolution it stumbles about where a person would.
    """
    request = model.request([Turn(text=_READ, images=(image,))], choices=(words,), glance=True)
    return model.send(request, lambda reply: (reply.likelihoods or {}).get(words, 0.0))

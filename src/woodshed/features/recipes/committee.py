"""How critics compare screenshots. They see pixels: never the CSS, and never a measurement."""

import io
import random
from collections.abc import Callable, Sequence
from functools import cache

from woodshed.core.models import Model, Turn
from woodshed.core.records import Record
from woodshed.features.recipes.judging import briefed
from woodshed.features.recipes.state import Member, RecipeState
from woodshed.integrations.browser import Page
from woodshed.integrations.models.adapters import base_of

_GRAIN_PIXELS = 256
_READ = "What does the text say?"
_COMPARE = "The first screenshot is A and the second is B. Which design is better, A or B?"

Preference = Callable[[int, int], float]
"""By two indexes: above 0.5 if the critic prefers the first."""


class Ballot(Record, frozen=True, kw_only=True):
    critic: str
    pages: tuple[Page, Page]
    preference: float


def opinion(
    state: RecipeState, critic: Member, images: Sequence[bytes], words: str, criterion: str
) -> Preference:
    """A local critic that was given `words` tries to read them. Any other is asked outright."""
    model = state.model(critic)
    if words and base_of(critic.model):
        ease = [_ease(model, image, words) for image in images]
        return lambda a, b: 0.5 if ease[a] == ease[b] else float(ease[a] > ease[b])

    def share(first: int, second: int) -> float:
        *brief, asked = briefed(state, critic, f"{criterion}\n\n{_COMPARE}".strip())
        turn = Turn(text=asked.text, images=(images[first], images[second]))
        reply = model.choose([*brief, turn], ("A", "B"))
        return reply.probabilities["A"] if reply.probabilities else float(reply.text == "A")

    return lambda a, b: (share(a, b) + 1 - share(b, a)) / 2


def _ease(model: Model, image: bytes, words: str) -> float:
    """How likely the critic is to read `words` at a glance. It has no taste to ask for."""
    turn = Turn(text=_READ, images=(_grainy(image),))
    request = model.request([turn], choices=(words,), glance=True)
    return model.send(request, lambda reply: (reply.likelihoods or {}).get(words, 0.0))


def _grainy(png: bytes) -> bytes:
    """From a clean screenshot, a vision model reads text that a person could hardly see."""
    from PIL import Image

    page = Image.open(io.BytesIO(png)).convert("RGB")
    page.thumbnail((_GRAIN_PIXELS, _GRAIN_PIXELS))
    grain = Image.frombytes("L", page.size, _grain()).convert("RGB")
    file = io.BytesIO()
    Image.blend(page, grain, 0.5).save(file, "PNG")
    return file.getvalue()


@cache
def _grain() -> bytes:
    """The same for every page, so that it favours none."""
    dice = random.Random(0)
    return bytes(min(max(round(dice.gauss(128, 40)), 0), 255) for _ in range(_GRAIN_PIXELS**2))

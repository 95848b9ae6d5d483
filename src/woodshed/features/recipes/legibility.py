"""The share of a page's words that can be read."""

import io
import math
from typing import Any

from woodshed.core.records import Record
from woodshed.integrations.browser import Layout, Word

LEAST_CONTRAST = 4.5
"""WCAG 2's level AA."""
LEAST_HEIGHT_PIXELS = 12


class Legibility(Record, frozen=True, kw_only=True):
    """Counts of words. Each has at most one fault, the first of these."""

    words: int
    overflowing: int = 0
    tiny: int = 0
    faint: int = 0

    @property
    def score(self) -> float:
        return 1 - (self.overflowing + self.tiny + self.faint) / self.words if self.words else 0.0

    @property
    def summary(self) -> str:
        faults = {"overflowing": self.overflowing, "tiny": self.tiny, "faint": self.faint}
        legible = f"{self.words - sum(faults.values())} of {self.words} words legible"
        return ", ".join([legible, *(f"{times} {name}" for name, times in faults.items() if times)])


def measure(layout: Layout) -> Legibility:
    """Contrast is read from pixels, so gradients, opacity and whatever covers a word all count."""
    from PIL import Image

    shown, behind = (
        Image.open(io.BytesIO(each)).convert("RGB") for each in (layout.screenshot, layout.backdrop)
    )
    overflowing = tiny = faint = 0
    for word in layout.words:
        if min(word.left, word.top) < 0 or word.right > shown.width or word.bottom > shown.height:
            overflowing += 1
        elif word.bottom - word.top < LEAST_HEIGHT_PIXELS:
            tiny += 1
        elif _contrast(word, shown, behind) < LEAST_CONTRAST:
            faint += 1
    return Legibility(words=len(layout.words), overflowing=overflowing, tiny=tiny, faint=faint)


def _contrast(word: Word, shown: Any, behind: Any) -> float:
    """At the word's strongest pixel, since the edges of letters are blended."""
    box = int(word.left), int(word.top), math.ceil(word.right), math.ceil(word.bottom)
    ink, paper = (each.crop(box).tobytes() for each in (shown, behind))
    pairs = {(ink[at : at + 3], paper[at : at + 3]) for at in range(0, len(ink), 3)}
    lights = (sorted(_luminance(colour) + 0.05 for colour in pair) for pair in pairs)
    return max((lighter / darker for darker, lighter in lights), default=1.0)


def _luminance(colour: bytes) -> float:
    red, green, blue = (
        level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4
        for level in (channel / 255 for channel in colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue

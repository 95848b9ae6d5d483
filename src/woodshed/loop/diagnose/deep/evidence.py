"""Checks what a claim rests on: its quotes, and what its matchers fit in the whole history."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from woodshed.core.errors import RefusedError
from woodshed.core.findings import Occurrence
from woodshed.core.remarks import Matcher
from woodshed.core.text import count
from woodshed.loop.diagnose.deep.detector import occurrences_of
from woodshed.loop.diagnose.deep.lines import flat, line, quoted
from woodshed.loop.diagnose.deep.lookup import Sighting, sighting
from woodshed.loop.diagnose.deep.matching import Search, fits_anything
from woodshed.loop.diagnose.deep.operations import Quote
from woodshed.loop.diagnose.deep.origins import Origins, addresses_an_ai
from woodshed.loop.diagnose.deep.steps import Step, Stories
from woodshed.loop.diagnose.evidence import count_runs

_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_SHORTEST_QUOTE = 4
_ENOUGH_STEPS = 30
_BROAD_SHARE = 0.4


@dataclass
class Support:
    occurrences: list[Occurrence] = field(default_factory=list)
    """Oldest first."""
    sightings: list[Sighting] = field(default_factory=list)


def support(
    claim: str,
    match: Sequence[Matcher],
    quotes: Sequence[Quote],
    stories: Stories,
    min_runs: int,
    origins: Origins | None = None,
) -> Support:
    """Raises `RefusedError`, with the reason, unless all of it holds."""
    search = Search(match)
    if any(map(fits_anything, match)):
        raise RefusedError("A matcher fits any text. Give it words that only this problem has.")
    cited = {_confirmed(each, stories) for each in quotes}
    found, fitting, shown = Support(), Counter[str](), False
    for story in stories:
        hits = search.hits(story)
        found.occurrences += occurrences_of(claim, story, hits)
        found.sightings += [sighting(story, hit) for hit in hits]
        fitting.update(hit.step.who for hit in hits)
        shown = shown or any(story.address(hit.step) in cited for hit in hits)
        if origins:
            origins.see(story)
    runs, of_runs = count_runs(found.occurrences), len(stories.roots)
    if runs < min_runs:
        raise RefusedError(
            f"The matchers fit {count(runs, 'run')}, and a finding needs {min_runs} distinct runs."
        )
    if runs == of_runs > min_runs:
        raise RefusedError("The matchers fit every run, so they tell nothing apart. Narrow them.")
    for who, number in fitting.items():
        if search.seen[who] >= _ENOUGH_STEPS and number > _BROAD_SHARE * search.seen[who]:
            raise RefusedError(
                f"The matchers fit {number:,} of all {search.seen[who]:,} `{who}` steps. "
                "That is ordinary work: narrow them."
            )
    if not shown:
        raise RefusedError("The matchers fit none of the steps that you quote.")
    if origins:
        origins.check()
    found.occurrences.sort(key=lambda each: each.at or _LONG_AGO)
    return found


def _confirmed(quote: Quote, stories: Stories) -> str:
    """The address of the step in which the one who is named did say it."""
    story, step = stories.at(quote.at)
    voices = _voices(step)
    pieces = [each.strip() for each in re.split(r"\[…\]|…|\.\.\.", flat(quote.text.strip("«»")))]
    shown = quoted(quote.text, 60)
    if sum(map(len, pieces)) < min(_SHORTEST_QUOTE, len(step.text.strip())):
        raise RefusedError(f"The quote {shown} is too short to show anything.")
    speakers = [who for who, text in voices.items() if _holds(flat(text), pieces)]
    if not speakers:
        raise RefusedError(f"The quote {shown} is not in this step: {line(story, step, 300)}")
    if quote.who not in speakers:
        raise RefusedError(
            f"In {quote.at}, {shown} was said by the {speakers[0]}, and not by the {quote.who}."
        )
    if quote.who == "tool" and addresses_an_ai(step.output):
        raise RefusedError(
            f"The output in {quote.at} gives orders to an AI. Anyone may have put them there, so "
            "it is no evidence."
        )
    return story.address(step)


def _voices(step: Step) -> dict[str, str]:
    if step.attempt is None:
        return {step.who: step.text}
    failure = step.attempt.failure
    return {
        "agent": step.text,
        "tool": f"{step.output}\n{failure.signature.message if failure else ''}",
    }


def _holds(text: str, pieces: Sequence[str]) -> bool:
    at = 0
    for piece in pieces:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True

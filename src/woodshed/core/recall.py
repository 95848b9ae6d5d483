"""Ranks what an agent has learned against a request, with BM25 over short texts."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from woodshed.core.components import Component, Example, Guard, Lesson, Plan
from woodshed.core.findings import Finding, FindingStatus
from woodshed.core.records import Record
from woodshed.core.similarity import key_words
from woodshed.core.text import code, count, one_line

_CHARS_PER_TOKEN = 4
_QUERY_CHARS = 4000
_USUAL_TERMS = 16
"""Fixed, in place of BM25's mean length, so that a new memory reweighs no other."""
_SHARE_OF_BEST = 0.3
_VAGUE = key_words("how what when where why can could would need want my me our should about was")
_INNER_BOUNDARY = re.compile(r"[_-]|(?<=[a-z])(?=[A-Z])")


class Memory(Record, frozen=True, kw_only=True):
    id: str
    kind: str
    text: str
    terms: frozenset[str]
    agents: tuple[str, ...] = ()

    @property
    def weight(self) -> float:
        """Of each of its terms. A long text matches more by chance."""
        return 2.2 / (1 + 1.2 * (0.25 + 0.75 * len(self.terms) / _USUAL_TERMS))

    @property
    def line(self) -> str:
        return f"[{self.kind} {self.id}] {self.text}"


def terms_of(text: str) -> frozenset[str]:
    """A name counts whole and by its parts, so `cartTotal` and `test_cart.py` both meet `cart`."""
    text = text[:_QUERY_CHARS]
    return frozenset((key_words(text) | key_words(_INNER_BOUNDARY.sub(" ", text))) - _VAGUE)


def memories_of(component: Component) -> list[Memory]:
    """Pairs of what is shown and what is searched: our own wording would match everything."""
    match component:
        case Lesson():
            pairs = [(component.text, component.text)]
        case Guard():
            text = f"{code(component.avoid)} fails here. Run {code(component.use)}."
            pairs = [(text, f"{component.avoid} {component.use} {component.error}")]
        case Example():
            pairs = [
                (f"{one_line(each.request)}\n{each.solution}", f"{each.request} {each.solution}")
                for each in component.solved
            ]
        case Plan():
            steps = (each.command or each.name for each in component.steps)
            about = (component.name, component.problem, component.when, *component.cues, *steps)
            pairs = [(component.describe(), " ".join(about))]
        case _:
            pairs = []
    return [
        Memory(
            id=component.id,
            kind=component.kind.value,
            text=text,
            terms=terms_of(about),
            agents=component.agents,
        )
        for text, about in pairs
    ]


def past_failures(findings: Iterable[Finding]) -> list[Memory]:
    """What happened, and not the drafted fix: nobody may have approved that."""
    memories = []
    for finding in findings:
        if not finding.is_problem or finding.status is FindingStatus.DISMISSED:
            continue
        text = f"{one_line(finding.title, 200)} ({count(finding.runs, 'run')})."
        for seen in finding.evidence[:1]:
            text += f" From a transcript: {code(seen.action)} gave {code(seen.result)}."
            text += f" What worked next: {code(seen.recovery)}." if seen.recovery else ""
        quoted = (f"{each.action[:200]} {each.result[:200]}" for each in finding.evidence[:3])
        terms = terms_of(" ".join((finding.title, *quoted)))
        memories.append(Memory(id=finding.id, kind="failure", text=text, terms=terms))
    return memories


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def ranked(
    terms: frozenset[str], memories: Sequence[Memory], holders: Mapping[str, int], total: int
) -> list[Memory]:
    """Best first, without the far worse. `holders` of `total` memories have each term."""
    worth = {term: rarity(holders.get(term, 0), total) for term in terms}
    scored = [
        (math.fsum(worth[term] for term in terms & each.terms) * each.weight, each)
        for each in memories
    ]
    scored.sort(key=lambda pair: (-pair[0], pair[1].id))
    return [each for score, each in scored if score > _SHARE_OF_BEST * scored[0][0]]


def within_budget(memories: Iterable[Memory], tokens: int) -> list[Memory]:
    """Whole or not at all: half a plan misleads."""
    room, kept = tokens * _CHARS_PER_TOKEN, []
    for each in memories:
        if (size := len(each.line.encode()) + 1) <= room:
            kept.append(each)
            room -= size
    return kept

"""Help that people ask for in thread after thread, in whatever words. English only."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from woodshed.core.detectors import History
from woodshed.core.findings import Cost, Occurrence, Severity
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.similarity import key_words, overlap
from woodshed.core.text import one_line
from woodshed.loop.diagnose.evidence import grouped
from woodshed.loop.diagnose.friction.base import FrictionDetector
from woodshed.loop.diagnose.friction.trace import Trace

_MAX_CHARS = 400
_SAME_QUESTION = 0.6
_MAX_CANDIDATES = 40

_SENTENCES = re.compile(r"(?<=[.!?])\s+|\n+")
_QUESTION = re.compile(
    r"(?:(?:hi|hey|ok|okay|so|and|also|sorry|again|please|quick question|btw)\W+)*"
    r"(?:(?:(?:can|could|would) (?:you|someone) (?:please )?)?"
    r"(?:explain|(?:tell|remind|show) me|walk me through)"
    r"|i (?:forgot|forget|don't know|can't remember|need to know)|do you know"
    r"|how|where|which|what|why(?! not)|who|is there an? (?:\w+ )?(?:way|command|script))\b"
)
_ABOUT_THIS_THREAD = re.compile(
    r"\b(?:it|that|these|those|them|they|this(?! (?:repo|project|app|codebase|service))"
    r"|(?:did|do|are|have|would) you(?! know)|how about|what about|next|left|happened|changed"
    r"|going|status|wrong)\b"
)
_BROKEN = re.compile(r"\b(?:fail\w*|fix|errors?|issues?|broke\w*|red|complain\w*|warnings?)\b")
_PLAIN_WORDS = key_words(
    "how what what's whats where where's which why who can could would someone me my our us there "
    "tell remind show explain walk through know forgot forget can't remember need way ways command "
    "commands script steps step process procedure right correct proper best get go about up one "
    "repo project codebase hi hey ok okay sorry quick question btw supposed exactly execute find "
    "live lives located kept stored defined suite local locally machine all new have has work works"
)
_SYNONYMS = [
    (re.compile(rf"\b(?:{variants})\b"), word)
    for word, variants in {
        "database": "db|databases",
        "deploy": r"deploy\w+|ship|shipping|roll ?out",
        "start": "launch|boot|spin up|bring up|fire up",
        "config": r"configur\w+|settings",
        "setup": "set up|setting up",
        "migration": r"migrat\w+",
        "environment": "env",
        "variable": "vars?",
        "dev": "development",
        "prod": "production",
        "auth": r"authenticat\w+|log ?in|sign ?in",
        "reset": "wipe|clear|recreate",
        "create": "add|make|generate",
        "dependency": "deps|dependencies|packages",
        "docs": "documentation",
    }.items()
]


class RepeatedQuestion(FrictionDetector):
    name = "repeated-question"
    version = 2
    needs = (Signal.PERSON,)
    certainty = 0.8
    pattern = Pattern(
        threshold=3,
        min_runs=3,
        severity=Severity.LOW,
        recommendation="Put the answer where people and agents look first: the README or the "
        "instruction file.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for _, said in trace.said:
            if len(said.text) > _MAX_CHARS or _BROKEN.search(said.text.lower()):
                continue
            if (question := _question(said.text)) and (words := _topic(question)):
                yield self.sighting(said, " ".join(words), "", f"asked: {question}", Cost(calls=1))

    def groups(self, occurrences: Sequence[Occurrence]) -> Iterator[list[Occurrence]]:
        for asked in grouped(occurrences, lambda each: each.project).values():
            yield from _by_meaning(asked)

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        question = group[0].result.removeprefix("asked: ")
        return {"title": f"Asked in thread after thread: “{one_line(question, 80)}”"}


def _question(text: str) -> str | None:
    """The first that would make sense in another thread too. People leave out a lone one's mark."""
    for place, sentence in enumerate(_SENTENCES.split(text.replace("’", "'"))):
        asks = (place == 0 or sentence.endswith("?")) and _QUESTION.match(sentence.lower())
        if asks and not _ABOUT_THIS_THREAD.search(sentence.lower()):
            return sentence
    return None


def _topic(question: str) -> list[str]:
    question = question.lower()
    for variants, word in _SYNONYMS:
        question = variants.sub(word, question)
    return sorted(key_words(question) - _PLAIN_WORDS)


def _by_meaning(asked: list[Occurrence]) -> list[list[Occurrence]]:
    """A question is compared only with a few that share a word with it, which keeps this linear."""
    leaders: dict[str, str] = {}
    by_word: dict[str, list[str]] = defaultdict(list)
    for subject in dict.fromkeys(each.cause[1] for each in asked):
        words = set(subject.split())
        shared = Counter(
            each for word in sorted(words) for each in by_word[word][-_MAX_CANDIDATES:]
        )
        alike = (each for each, _ in shared.most_common(5) if _same(words, set(each.split())))
        leaders[subject] = next(alike, subject)
        if leaders[subject] == subject:
            for word in words:
                by_word[word].append(subject)
    return list(grouped(asked, lambda each: leaders[each.cause[1]]).values())


def _same(first: set[str], second: set[str]) -> bool:
    """One may say more than the other. "Deploy to staging" is still not "deploy to prod"."""
    swapped = first - second and second - first
    return overlap(first, second) >= (0.7 if swapped else _SAME_QUESTION)

"""Help that people ask for in thread after thread, in whatever words. English only."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from woodshed.core.checks import Purpose
from woodshed.core.detectors import History
from woodshed.core.findings import Cost, Fix, Occurrence
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.similarity import key_words, overlap
from woodshed.core.text import code, count, one_line
from woodshed.loop.diagnose.evidence import count_runs, grouped
from woodshed.loop.diagnose.friction.base import FrictionDetector, commonest, subject_of
from woodshed.loop.diagnose.friction.trace import Trace

_MAX_CHARS = 400
_SAME_QUESTION = 0.6
_MAX_CANDIDATES = 40
_REPAIR = "repair: "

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
_CHECKS = {
    Purpose.LINT: re.compile(r"\b(?:lint\w*|eslint|ruff|clippy|rubocop)\b"),
    Purpose.TYPES: re.compile(r"\b(?:type ?check\w*|type errors?|mypy|tsc|pyright)\b"),
    Purpose.BUILD: re.compile(r"\b(?:build|compil\w+)\b"),
    Purpose.TEST: re.compile(r"\b(?:tests?|specs?)\b"),
}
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
    needs = (Signal.PERSON,)
    certainty = 0.8
    pattern = Pattern(
        threshold=3,
        min_runs=3,
        recommendation="Put the answer where people and agents look first: the README or the "
        "instruction file.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for index, said in trace.said:
            if len(said.text) > _MAX_CHARS:
                continue
            text = said.text.lower()
            if _BROKEN.search(text):
                # Before the agent has edited anything, a broken check is simply the task.
                edited = trace.edits and trace.edits[0][0] < index
                if edited and len(text.split()) <= 12:
                    yield from self._repair(trace, index, text)
            elif (question := _question(said.text)) and (words := _topic(question)):
                yield self.sighting(said, " ".join(words), "", f"asked: {question}", Cost(calls=1))

    def _repair(self, trace: Trace, index: int, text: str) -> Iterator[Occurrence]:
        purpose = next((each for each, words in _CHECKS.items() if words.search(text)), None)
        if purpose is None:
            return
        said = trace.events[index]
        checks = [each for each in trace.doing_after(index, 6) if each.purpose is purpose]
        job = checks[0].job if checks else ""
        cost = trace.meter.charge(self.name, index, checks[0].index + 1 if checks else None)
        # After a pause the client writes its whole cache again, whatever it is asked.
        cost = Cost(calls=cost.calls + 1, seconds=cost.seconds)
        yield self.sighting(said, f"{_REPAIR}{purpose}", job, f"the user said: {text}", cost)

    def groups(self, occurrences: Sequence[Occurrence]) -> Iterator[list[Occurrence]]:
        for asked in grouped(occurrences, lambda each: each.project).values():
            yield from _by_meaning(asked)

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        subject = subject_of(group)
        if not subject.startswith(_REPAIR):
            question = group[0].result.removeprefix("asked: ")
            return {"title": f"Asked in thread after thread: “{one_line(question, 80)}”"}
        purpose = subject.removeprefix(_REPAIR)
        job, _ = commonest(each.action for each in group if each.action)
        check = code(job, 60) if job else f"the {purpose} check"
        return {
            "title": f"You have to tell the agent that {check} fails after its edits",
            "recommendation": f"Have a lesson or a hook run {check} before the agent hands back.",
            "fix": Fix(
                text=f"After your last edit, run {check} and mend what it reports before you "
                "hand back.",
                basis=f"The user had to point it out in {count(count_runs(group), 'run')}.",
            ),
        }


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
        words = set() if subject.startswith(_REPAIR) else set(subject.split())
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

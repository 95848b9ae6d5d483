"""Turns the uses of a sequence into a plan: commands with parameters, and when they apply."""

import re
from collections import Counter
from collections.abc import Sequence

from woodshed.core.components.plan import Plan, Step
from woodshed.core.findings import Occurrence
from woodshed.core.plans.mining import Pattern
from woodshed.core.plans.parameters import Generaliser
from woodshed.core.similarity import key_words
from woodshed.loop.diagnose.evidence import grouped
from woodshed.loop.diagnose.sequences.actions import EDIT

_CUE_SHARE = 0.6
_MAX_CUES = 4
_VAGUE = key_words(
    "can could would me my our make sure need want let lets also then new all some called named"
)
_OWN_WORK = "Make the change that the task asks for."


def shape_of(words: Sequence[str]) -> tuple[str, ...]:
    """Two uses with one shape differ only in their operands."""
    shape = []
    for previous, word in zip(("|", *words), words, strict=False):
        fixed = word[0] in "-|&<>" or previous in ("|", "&&")
        shape.append(word.partition("=")[0] if fixed else "")
    return tuple(shape)


def cues_of(uses: Sequence[Occurrence]) -> tuple[str, ...]:
    """The words that most of the requests share, in the order of the newest that has them."""
    seen = Counter(stem for each in uses for stem in sorted(key_words(each.result) - _VAGUE))
    shared = {
        stem for stem, times in seen.most_common(_MAX_CUES) if times >= _CUE_SHARE * len(uses)
    }
    cues: dict[str, str] = {}
    for each in reversed(uses):
        for word in re.findall(r"\b[^\W\d_]{3,24}\b", each.result.lower()):
            for stem in key_words(word) & shared:
                cues.setdefault(stem, word)
    return tuple(cues.values())


def problem_of(cues: Sequence[str]) -> str:
    return f"A request about: {', '.join(cues)}" if cues else "Any change to the code"


def plan_of(key: str, pattern: Pattern, uses: Sequence[Occurrence]) -> Plan | None:
    """From the runs that spell the commands in the most usual way. None if no two agree."""

    def commands(use: Occurrence) -> list[list[str]]:
        return [use.details["words"][use.cause.index(name)] for name in pattern]

    alike = max(grouped(uses, lambda use: tuple(map(shape_of, commands(use)))).values(), key=len)
    if len(alike) < 2:
        return None
    generaliser, cues = Generaliser(), cues_of(uses)
    steps = tuple(
        Step(name=_OWN_WORK)
        if name == EDIT
        else Step(name=name, command=generaliser.template(used))
        for name, used in zip(pattern, zip(*map(commands, alike), strict=True), strict=True)
    )
    words = re.findall(r"[a-z0-9]+", " ".join(cues or pattern).lower())
    stem = "-".join(word for word in words if word not in ("claude", "anthropic"))[:48].strip("-")
    about = (
        f"a request is about: {', '.join(cues)}" if cues else "you change code in this repository"
    )
    return Plan(
        id=key,
        name=f"{stem or 'plan'}-{key[:4]}",
        problem=problem_of(cues),
        when=f"Use when {about}.",
        cues=cues,
        parameters=generaliser.parameters([each.result for each in alike]),
        steps=steps,
    )

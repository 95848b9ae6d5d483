"""What a person's message says about the agent's work. English only; unsure means nothing."""

import re

from woodshed.core.text import one_line

_MAX_CHARS = 600
"""Longer messages are briefs and pasted logs, not reactions."""

_THE_WORK = r"(?:that|this|it|(?:that|this|the|your) (?:fix|change|task|patch|solution))"
_COMPLAINT = re.compile(
    r"^(?:no|nope)[,.! ]+(?:you|that'?s|that is|this is|it'?s)\b.{0,40}\b(?:wrong|not|incorrect)\b"
    r"|^(?:no[,.! ]+)?(?:that|this|it)(?:'s| is| was) (?:wrong|incorrect|not (?:right|what i))"
    rf"|\b{_THE_WORK} (?:did ?n[o']t|does ?n[o']t) (?:work|help|fix)"
    rf"|^{_THE_WORK} (?:failed|was (?:not successful|unsuccessful|a failure))[.! ]*$"
    r"|\bstill (?:fail|broken|not work|does ?n[o']t work|the same error|getting)"
    r"|\byou (?:broke|got (?:that|it|this) wrong)"
)
_PRAISE = re.compile(
    rf"\b{_THE_WORK} (?:works|worked|fixed it|did it|did the trick|was (?:successful|a success))\b"
    r"|\bworks now\b|^lgtm\b"
    r"|^(?:perfect|great|excellent|looks good|nice work|well done)"
    r"[.!, ]*(?:thanks|thank you)?[.! ]*$"
)
_HEDGE = re.compile(r"\b(?:if|whether|sure|until|how|check|verify|but|when|unless)\b|\?")

_PROHIBITION = re.compile(r"(?i)(?:please |we |you \w+ )?(?:do not|don['’]?t|never|stop)\b")


def verdict(text: str) -> float | None:
    """1 for "that worked", 0 for "still broken". "Perfect! Now add X" is only the next request."""
    if len(text) > _MAX_CHARS:
        return None
    said = one_line(text).lower().replace("’", "'")
    if (match := _COMPLAINT.search(said)) and not _HEDGE.search(said[: match.start()]):
        return 0.0
    return 1.0 if _PRAISE.search(said) and not _HEDGE.search(said) else None


def prohibits(rule: str) -> bool:
    return _PROHIBITION.match(rule) is not None

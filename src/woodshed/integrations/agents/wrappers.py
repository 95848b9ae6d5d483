"""Tells a person's words from what clients, and the apps around them, send in their name."""

import re
from typing import Any

from woodshed.core.events import Actor

# Tags are known by their form, since every app names its own.
_CONTEXT = re.compile(
    r"<(system[-_][a-z_-]+|ide_\w+|(?:[a-z]+[-_])+reminder)(?: [^<>\n]{0,200})?>.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_NOTICE = re.compile(
    r"(?:[^\n]{0,200}:\s*\n)??<(?:(?:cross-session|agent|teammate|peer)-message)[ >]"
    r"|<(?:[a-z]+-){1,4}(?:notification|event|activity|hook|task)[ >]"
)
_TASK = re.compile(
    r"<(pr_description|issue_description|issue|task)>\s*(?:Consider the following PR description:)?"
    r"(?P<tagged>.+?)</\1>|^ISSUE:\n(?P<issue>.+?)\n+INSTRUCTIONS:"
    r"|\APlease solve this issue:(?P<asked>.+?)\n+You can execute",
    re.DOTALL | re.MULTILINE,
)


def task_in(prompt: str) -> str:
    """The task itself, out of the template that a benchmark's harness puts around it."""
    found = _TASK.search(prompt[:200_000])
    return ((found and found[str(found.lastgroup)].strip()) or prompt).strip()


def own_words(text: str) -> str:
    """What the person wrote of a user's turn. Empty for a notice or another agent's message."""
    if "<" not in text:
        return text.strip()
    said = _CONTEXT.sub("", text).strip()
    return "" if _NOTICE.match(said) else said


def prompt_fields(text: str, typed: bool) -> dict[str, Any]:
    """The fields of the `Message` for a user's turn. A script or a parent agent does not type."""
    said = own_words(text)
    actor = Actor.USER if said and typed else Actor.SYSTEM
    return {"actor": actor, "text": said or text.strip(), "request": bool(said) and not typed}

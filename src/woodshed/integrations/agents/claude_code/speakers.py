"""Who is behind a record of type `user`. Most are not from a person."""

import re
from typing import Any

from woodshed.core.events import Actor
from woodshed.integrations.agents.claude_code.records import Line
from woodshed.integrations.agents.wrappers import own_words

_INJECTED = re.compile(
    r"<(?:command-\w+|local-command-\w+|bash-\w+|tick|goal|user-memory-input)\b"
    r"|Operation stopped by hook|Stop hook feedback|Caveat: The messages below"
    r"|This session is being continued|Base directory for this skill"
    r"|Unknown (?:skill|slash command): |Tool loaded\.$"
)
_PLAN = "Implement the following plan:"
_PLAN_FOOTER = "If you need specific details from before exiting plan mode"
_COMMAND = re.compile(r"<command-name>/?([^<\n]+)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*?)(?:</command-args>|\Z)", re.DOTALL)
# Not `sdk-ts`: apps in which people type are built on it.
_SCRIPTS = ("sdk-cli", "sdk-py", "claude-code-github-action")


def command_in(text: str) -> tuple[str, str] | None:
    """The name and arguments of a slash command."""
    if not text.startswith("<command-") or not (name := _COMMAND.search(text)):
        return None
    arguments = _ARGUMENTS.search(text)
    return name[1].strip(), arguments[1].strip() if arguments else ""


def message_fields(line: Line, text: str) -> dict[str, Any]:
    """The fields of a `Message` that say who spoke, and what."""
    said, origin = own_words(text), _origin(line)
    automatic = line.is_meta or line.is_compact_summary or line.prompt_source == "system"
    if not automatic and (command := command_in(said)):
        # The client's own commands, such as /model, put their name first and ask nothing.
        asks = said.startswith("<command-message>")
        return {"actor": Actor.SYSTEM, "text": f"/{' '.join(command)}".strip(), "request": asks}
    if automatic or not said or origin not in (None, "human") or _INJECTED.match(said):
        return {"actor": Actor.SYSTEM, "text": text}
    if said.startswith(_PLAN):
        plan = said.removeprefix(_PLAN).partition(_PLAN_FOOTER)[0].strip()
        return {"actor": Actor.SYSTEM, "text": plan or said, "request": True}
    if line.is_sidechain or is_scripted(line):
        return {"actor": Actor.SYSTEM, "text": said, "request": True}
    return {"actor": Actor.USER, "text": said}


def is_scripted(line: Line) -> bool:
    return line.entrypoint in _SCRIPTS and _origin(line) != "human"


def _origin(line: Line) -> object:
    return line.origin.get("kind") if isinstance(line.origin, dict) else None

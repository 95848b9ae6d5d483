"""The fields that we read from Codex's records. The decoder skips the rest unread."""

from typing import Any

import msgspec

from woodshed.integrations.agents.jsonl import Count

_HOUSEKEEPING = ("guardian", "guardian_review", "memory_consolidation", "compact")


class Tokens(msgspec.Struct, gc=False):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    output_tokens: Count = 0
    reasoning_output_tokens: Count = 0
    total_tokens: Count = 0


class TokenInfo(msgspec.Struct):
    total_token_usage: Tokens | None = None
    last_token_usage: Tokens | None = None


class Execution(msgspec.Struct):
    """The item of an `item_completed` event."""

    type: str = ""
    id: Any = None
    command: Any = None
    cwd: Any = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    status: Any = None


class Payload(msgspec.Struct):
    type: str = ""
    id: str | None = None
    cwd: str | None = None
    git: Any = None
    source: Any = None
    thread_source: Any = None
    forked_from_id: str | None = None
    cli_version: str | None = None
    model: str | None = None
    turn_id: str | None = None
    num_turns: Count | None = None
    role: str | None = None
    content: Any = None
    name: str | None = None
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    result: Any = None
    info: TokenInfo | None = None
    item: Execution | None = None

    @property
    def parent_thread(self) -> str | None:
        found = dig(self.source, "subagent", "thread_spawn", "parent_thread_id")
        return found if isinstance(found, str) else None

    @property
    def is_housekeeping(self) -> bool:
        """A thread in which Codex reviews its own requests for approval, or tidies its memory."""
        kind = dig(self.source, "subagent", "other") or dig(self.source, "subagent")
        return kind in _HOUSEKEEPING or self.thread_source in _HOUSEKEEPING


class Line(Payload):
    """The old layout has no envelope, so a line may be its own payload."""

    timestamp: Any = None
    payload: Payload | None = None


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def texts(content: Any) -> list[str]:
    """Content is a string, a list of blocks, or an object around either."""
    if isinstance(content, str):
        return [content]
    if isinstance(content, list):
        return [text for block in content if isinstance(text := dig(block, "text"), str)]
    return texts(content.get("content")) if isinstance(content, dict) else []

"""The fields that we read from Claude Code's records. The decoder skips the rest unread."""

from typing import Any

import msgspec

from woodshed.integrations.agents.jsonl import Count


class Piece(msgspec.Struct, gc=False):
    text: str | None = None


class Block(msgspec.Struct):
    type: str = ""
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: str | list[Piece | str] | Piece | None = None
    is_error: bool | None = None

    @property
    def result(self) -> str:
        if isinstance(self.content, str):
            return self.content
        pieces = self.content if isinstance(self.content, list) else [self.content or ""]
        return "\n".join(each if isinstance(each, str) else each.text or "" for each in pieces)


class Tokens(msgspec.Struct, gc=False):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None


class Body(msgspec.Struct):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] | None = None
    usage: Tokens | None = None

    @property
    def blocks(self) -> list[Block]:
        if isinstance(self.content, str):
            return [Block(type="text", text=self.content)]
        return self.content or []


class Attachment(msgspec.Struct, rename="camel"):
    type: str = ""
    prompt: Any = None
    command_mode: str | None = None
    files: Any = None
    origin: Any = None
    is_meta: bool | None = None


class Progress(msgspec.Struct, rename="camel"):
    type: Any = None
    agent_id: str | None = None
    message: "Line | str | None" = None
    """For `agent_progress`, a record of the subagent's."""


class Line(msgspec.Struct, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    agent_id: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    prompt_source: str | None = None
    entrypoint: str | None = None
    origin: Any = None
    timestamp: Any = None
    cwd: str | None = None
    version: str | None = None
    git_branch: str | None = None
    message: Body | None = None
    attachment: Attachment | None = None
    pr_url: str | None = None
    content: Any = None
    data: Progress | None = None
    parent_call: str | None = msgspec.field(default=None, name="parentToolUseID")

"""What happens in a run, in one shape for every agent. Unknown is None, never 0."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import msgspec

from woodshed.core.records import Record, fingerprint


class Actor(StrEnum):
    AGENT = "agent"
    USER = "user"
    """A person at the keyboard. Text that a client injects in their name is `SYSTEM`."""
    SYSTEM = "system"


class Status(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    TIMEOUT = "timeout"
    INTERRUPTED = "interrupted"
    REJECTED = "rejected"


class Action(StrEnum):
    """What a tool does, whatever its client calls it."""

    SHELL = "shell"
    READ = "read"
    SEARCH = "search"
    EDIT = "edit"
    OTHER = "other"


class Usage(Record, frozen=True, kw_only=True):
    """Input leaves out cache reads and writes. Output includes reasoning."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None

    @property
    def fresh_tokens(self) -> int:
        """All but cache reads, which are cheap and would drown the rest."""
        return (self.input_tokens or 0) + (self.output_tokens or 0) + (self.cache_write_tokens or 0)


class Resources(Record, frozen=True, kw_only=True):
    cpu_seconds: float | None = None
    memory_mb: float | None = None
    read_bytes: int | None = None
    write_bytes: int | None = None


class BaseEvent(Record, frozen=True, kw_only=True, tag_field="kind", omit_defaults=True):
    id: str
    """From `event_id`. The same wherever the event is replayed, so that it counts once."""
    run: str
    at: datetime | None = None
    actor: Actor = Actor.AGENT
    status: Status | None = None
    seconds: float | None = None
    resources: Resources | None = None
    folder: str | None = None
    pointer: str | None = None
    """Where it was read, as `path:line`."""


class Message(BaseEvent, frozen=True, kw_only=True, tag="message"):
    text: str
    about: str | None = None
    """The call that the user turned down with these words."""
    request: bool = False
    """It sets the agent a task, though nobody typed it: an approved plan, a slash command, or the
    prompt of a script or a parent agent."""

    @property
    def asks(self) -> bool:
        return self.request or self.actor is Actor.USER


class ModelCall(BaseEvent, frozen=True, kw_only=True, tag="model_call"):
    usage: Usage
    model: str | None = None
    tools: tuple[str, ...] = ()
    """The tools that this response called."""


class ToolCall(BaseEvent, frozen=True, kw_only=True, tag="tool_call"):
    """A call with its result. `status` is what the client reported, and None without a result."""

    tool: str
    action: Action = Action.OTHER
    command: str | None = None
    paths: tuple[str, ...] = ()
    arguments: dict[str, Any] = msgspec.field(default_factory=dict)
    output: str | None = None
    output_chars: int | None = None
    """The length of all that the agent was shown. `output` is cut short when it is stored."""
    exit_code: int | None = None
    running: bool = False
    """The command outlived the call. A later call, with the same `command`, reports its end."""
    collateral: bool = False
    """It failed only because a parallel call did."""
    parts: tuple["ToolCall", ...] = ()
    """The commands that one scripted call ran. They are not counted as calls."""

    @property
    def failed(self) -> bool:
        return self.status not in (None, Status.SUCCESS)

    @property
    def rejected(self) -> bool:
        return self.status in (Status.REJECTED, Status.INTERRUPTED)


class PlanStep(BaseEvent, frozen=True, kw_only=True, tag="plan_step"):
    plan: str
    step: str
    detail: str | None = None


class PermissionPrompt(BaseEvent, frozen=True, kw_only=True, tag="permission_prompt"):
    tool: str
    command: str | None = None


class FileChange(BaseEvent, frozen=True, kw_only=True, tag="file_change"):
    path: str
    diff: str | None = None
    digest: str | None = None


class Note(BaseEvent, frozen=True, kw_only=True, tag="note"):
    """Anything else worth keeping, such as a compaction or the instruction files loaded."""

    topic: str
    text: str = ""
    data: dict[str, Any] = msgspec.field(default_factory=dict)


Event = Message | ModelCall | ToolCall | PlanStep | PermissionPrompt | FileChange | Note

COMMAND = "command"
"""The topic of a note that the user ran a slash command or a skill: `data["name"]`, without the
slash, with its arguments as the text."""
REWOUND = "rewound"
"""The topic of a note that stands in place of a message which the user took back."""

_UNIQUE_LENGTH = 16


def event_id(kind: str, native_id: str, scope: str) -> str:
    """Long native ids are unique everywhere. Short ones, like `call_1`, only within `scope`."""
    return fingerprint(kind, native_id, "" if is_unique(native_id) else scope, length=16)


def is_unique(native_id: str) -> bool:
    return len(native_id) >= _UNIQUE_LENGTH


def completeness(event: Event) -> int:
    """Of two reports of one event, the store keeps the more complete."""
    if isinstance(event, ModelCall):
        return (event.usage.output_tokens or 0) * 256 + min(len(event.tools), 255)
    if isinstance(event, ToolCall):
        return 2 if event.failed else int(event.status is not None)
    return int(isinstance(event, Note) and event.topic == REWOUND)

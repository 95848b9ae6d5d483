"""Woodshed's tools as an agent meets them: over MCP, or as the built-in agent."""

from collections.abc import Mapping
from typing import Any, Protocol

from woodshed.core.records import Record

OWN_TOOLS = frozenset(
    "recall skill_notebook_append skill_notebook_edit self_improvement_maintenance findings "
    "feedback request_tool practice_requests read_history".split()
)
"""No generated tool and no capsule may take these names."""


class ToolSpec(Record, frozen=True, kw_only=True):
    name: str
    description: str
    schema: dict[str, Any]
    """Of its arguments, as JSON Schema."""
    read_only: bool = False


class ToolReply(Record, frozen=True, kw_only=True):
    text: str
    failed: bool = False


class Toolset(Protocol):
    def specs(self) -> list[ToolSpec]: ...

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolReply:
        """Wrong arguments, an unknown tool and a locked one are failed replies that say why."""

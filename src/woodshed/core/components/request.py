"""Work for a person or for the tool maker. It installs nothing, and no agent is told of it."""

from enum import StrEnum

from woodshed.core.components.base import BaseComponent
from woodshed.core.needs import Need
from woodshed.core.text import one_line


class Work(StrEnum):
    NEW_TOOL = "new_tool"
    TOOL_IMPROVEMENT = "tool_improvement"
    SKILL_UPDATE = "skill_update"
    CONFIG_CHANGE = "config_change"
    PROMPT_UPDATE = "prompt_update"


class Priority(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Request(BaseComponent, frozen=True, kw_only=True, tag="request"):
    type: Work
    priority: Priority
    title: str
    evidence: str
    proposed_change: str
    expected_impact: str

    def describe(self) -> str:
        lines = [
            f"[{self.priority}] {self.title}",
            f"Type: {self.type}",
            f"Evidence: {self.evidence}",
            f"Change: {self.proposed_change}",
            f"Expected impact: {self.expected_impact}",
        ]
        return "\n".join(map(one_line, lines))

    def needs(self) -> tuple[Need, ...]:
        return ()

"""Where a hosted model is, and what came back from it."""

from dataclasses import dataclass, field
from typing import Literal

from woodshed.core.models import Reply


@dataclass(frozen=True, kw_only=True)
class Address:
    protocol: Literal["anthropic", "openai"]
    model: str
    url: str
    key: str = field(repr=False)
    key_variable: str
    own_server: bool
    """It is not the vendor's, so the vendor's prices and newest parameters do not apply."""


@dataclass(frozen=True)
class Answer:
    reply: Reply
    cut_by_thinking: bool
    """Thinking counts as output, and it took tokens that were meant for the reply."""

"""What `.woodshed/triggers.toml` can say: which job to queue, and when."""

from fnmatch import fnmatchcase
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from woodshed.core.errors import WoodshedError
from woodshed.core.settings import Section

_CAUSES = ("cron", "files", "secret_env", "event")


class Trigger(Section, frozen=True, kw_only=True):
    """One with no cause fires only by hand."""

    name: str
    job: str
    request: dict[str, Any] = msgspec.field(default_factory=dict, name="with")
    priority: Annotated[int, Meta(ge=1, le=100)] | None = None
    cron: str | None = None
    timezone: str | None = None
    """Of the cron line. By default, the worker's own."""
    files: tuple[str, ...] | None = None
    secret_env: str | None = None
    """Makes it a webhook, whose secret is in this environment variable."""
    event: str | None = None
    every: Annotated[int, Meta(ge=1)] = 1
    """How many matching events it takes."""

    @property
    def causes(self) -> list[str]:
        return [name for name in _CAUSES if getattr(self, name) is not None]

    def hears(self, event: str) -> bool:
        """`finding.new` covers `finding.new.failure` too."""
        return any(fnmatchcase(event, each) for each in (f"{self.event}", f"{self.event}.*"))


class Triggers(Section, frozen=True, kw_only=True):
    trigger: tuple[Trigger, ...] = ()


class WebhookError(WoodshedError):
    """A call that queued nothing. `status` is the HTTP status to answer with."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

"""What a kind of job must say: what it takes, and how it is done."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from msgspec import inspect

from woodshed.context import Context
from woodshed.core.callbacks import Confirm
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.profiles import Profile
from woodshed.core.tasks import Task
from woodshed.features.jobs.records import USUAL_PRIORITY, Job, Result
from woodshed.integrations import plugins
from woodshed.integrations.documents import convert

R = TypeVar("R")


@dataclass(frozen=True, kw_only=True)
class Order(Generic[R]):
    title: str
    request: R
    """With short ids and defaults filled in, since the worker may be elsewhere."""
    tasks: Sequence[Task] = ()
    """They reach the worker through the store, as they are now."""
    profiles: Sequence[Profile] = ()
    """Those that play. Their adapters' weights go along."""
    portable: bool = False
    """It needs only the store and its tasks. If not, it runs in the checkout that asked for it."""
    priority: int = USUAL_PRIORITY


@dataclass(frozen=True, kw_only=True)
class JobTry:
    """One try at a job. Runs and model calls made through `context` count against its budgets."""

    job: Job
    context: Context
    tasks: Sequence[Task]
    confirm: Confirm
    save: Callable[[dict[str, Any]], None]
    """Sets the `progress` that the next try will find in its job."""


class LaterError(WoodshedError):
    """Raised by a job that must wait. It goes back into the queue."""

    def __init__(self, message: str, until: datetime) -> None:
        super().__init__(message)
        self.until = until


@dataclass(frozen=True, kw_only=True)
class Kind(Generic[R]):
    request: type[R]
    """A `Section`, so that an unknown key is refused."""
    order: Callable[[Context, R], Order[R]]
    """Runs where the job is submitted. If it raises, nothing is queued."""
    run: Callable[[JobTry, R], Result]
    """Runs in a process of its own. After a crash it is called again, so it should resume."""

    def parse(self, request: Mapping[str, object], source: str) -> R:
        try:
            return convert(dict(request), self.request, Path("request"))
        except WoodshedError as error:
            raise UsageError(f"{source}{str(error).removeprefix('request')}") from error

    def from_text(self, typed: Mapping[str, str]) -> dict[str, object]:
        """A request from the command line, where commas part the items of a list."""
        info: Any = inspect.type_info(self.request)
        lists = {e.name for e in info.fields if isinstance(e.type, inspect.VarTupleType)}
        return {key: value.split(",") if key in lists else value for key, value in typed.items()}


def within_budget(context: Context, runs: int) -> None:
    """Refuses now what could only fail half-way."""
    if runs > (most := context.settings.jobs.max_runs):
        raise UsageError(
            f"That takes up to {runs} runs, and a job may have {most}. "
            "Raise max_runs under [jobs] in .woodshed/settings.toml."
        )


def names() -> list[str]:
    return plugins.names("jobs")


def named(name: str) -> Kind[Any]:
    if name not in names():
        raise UsageError(f"{name!r} is none of the kinds of job: {', '.join(names())}.")
    kind: Kind[Any] = plugins.factory("jobs", name)
    return kind

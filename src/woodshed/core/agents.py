"""The contract between an agent and the runner that gives it a task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from woodshed.core.callbacks import Confirm
from woodshed.core.errors import WoodshedError
from woodshed.core.events import Event
from woodshed.core.machine import Machine
from woodshed.core.plans.choice import Score
from woodshed.core.profiles import Profile
from woodshed.core.sandboxes import Endpoint, Execution, Mount, Sandbox
from woodshed.core.toolsets import Toolset

HOME = "/home/agent"
"""The agent's home, inside the sandbox."""


class UsageLimitError(WoodshedError):
    """The model's provider wants us to wait. That is never the agent's failure."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Execute(Protocol):
    def __call__(
        self,
        command: Sequence[str],
        *,
        seconds: float | None = None,
        stdin: bytes = b"",
        environment: Mapping[str, str] | None = None,
        mounts: Sequence[Mount] = (),
        endpoint: Endpoint | None = None,
    ) -> Execution:
        """Runs in the sandbox, in the workspace, for no longer than the task has left.

        Files in the workspace, the home and `/tmp` last from call to call. Processes do not.
        """


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """One task, set up for one run. The profile is already installed in it."""

    run: str
    """The id that the run's events carry."""
    instruction: str
    profile: Profile
    execute: Execute
    folder: str
    """The workspace, as the sandbox names it."""
    workspace: Path
    home: Path
    """The workspace and the home on the host. What the agent leaves there is untrusted."""
    deadline: float
    """By `time.monotonic`."""
    max_steps: int | None = None
    seed: int | None = None
    solution: Path | None = None
    """The folder with `solve.sh`. Only `oracle` is given it."""
    plan_scores: Mapping[str, Score] = field(default_factory=dict)
    """How the profile's plans had fared when the runner first met them."""
    toolset: Toolset | None = None
    """What `woodshed mcp` would serve this profile, for an agent that works from outside."""


@dataclass(frozen=True, kw_only=True)
class Work:
    """What an agent did. The runner redacts it."""

    events: Sequence[Event] = ()
    """With the instruction as the first message, and a `ModelCall` for each use of a model."""
    context: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What an agent is made with."""

    profile: Profile
    """For its `model` and `command`. Components come with each assignment."""
    machine: Machine
    sandbox: Sandbox
    data: Path
    """Woodshed's data folder."""
    confirm: Confirm
    """Asks the user."""


class Agent(Protocol):
    """Registers under the entry-point group `woodshed.agents`, and is called with a `Setting`.

    That call asks its questions and checks its login, before anything is spent, and raises
    `WoodshedError` if the agent cannot work. Threads then share the instance.
    """

    name: str

    def work(self, assignment: Assignment) -> Work:
        """Failing, and running out of time or steps, are ordinary returns.

        `UsageLimitError` pauses a trial. Any other `WoodshedError` marks the run as broken.
        """

"""A caller's choices for one trial."""

import dataclasses
from collections.abc import Sequence

from woodshed.core.errors import UsageError
from woodshed.core.tasks import Task
from woodshed.core.trials import Metric


@dataclasses.dataclass(frozen=True, kw_only=True)
class Terms:
    """How to run a trial. What is None comes from the profile, the project or its settings."""

    agent: str | None = None
    """An agent's name, or else a shell command."""
    model: str | None = None
    tasks: Sequence[Task] | None = None
    """By default, the repository's checked held-out tasks."""
    max_runs: int | None = None
    metric: Metric | None = None
    seed: int | None = None
    max_steps: int | None = None
    parallel: int | None = None
    regression: bool = True
    """Whether a proof goes on to the regression tasks."""
    regression_tasks: Sequence[Task] | None = None
    wait: bool = False
    """Sleep through usage limits, instead of returning the trial paused."""

    def __post_init__(self) -> None:
        if self.parallel is not None and self.parallel < 1:
            raise UsageError(f"At least 1 run must go at a time, not {self.parallel}.")


USUAL_TERMS = Terms()

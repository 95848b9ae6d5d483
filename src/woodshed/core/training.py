"""The contract between whoever wants an adapter and the trainer that makes it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from woodshed.core.errors import WoodshedError
from woodshed.core.models import Turn
from woodshed.core.records import Record, fingerprint


class TrainingError(WoodshedError):
    """No adapter was made. The examples are where they were."""


class Sample(Record, frozen=True, kw_only=True):
    prompt: tuple[Turn, ...]
    reply: str
    """Only this counts towards the loss."""
    general: bool = False
    """Not to be learned: along this reply, the adapter is to predict what the base model does."""


class TrainingJob(Record, frozen=True, kw_only=True):
    base_model: str
    """An id on the model hub, or a folder."""
    samples: tuple[Sample, ...]
    parent: str | None = None
    """The folder of an adapter to continue."""
    learning_rate: float = 5e-4
    epochs: int = 3
    rank: int = 8
    batch_size: int = 4
    max_tokens: int = 1024
    """A longer sample loses the start of its prompt."""
    seed: int = 0


class TrainingStep(Record, frozen=True, kw_only=True):
    step: int
    steps: int
    loss: float


class Trained(Record, frozen=True, kw_only=True):
    trainer: str
    device: str
    losses: tuple[float, ...]
    """One for each step."""
    resumed_at: int | None = None
    seconds: float = 0
    cpu_seconds: float = 0


class Trainer(Protocol):
    """Registers under the entry-point group `woodshed.trainers`. Building one is cheap."""

    name: str

    def problem(self) -> str | None:
        """Why it cannot train here, and how to mend that. None if it can."""

    def train(
        self, job: TrainingJob, folder: Path, progress: Callable[[TrainingStep], None]
    ) -> Trained:
        """Leaves a plain peft adapter in `folder`, or raises `TrainingError`.

        Called again with the same job and folder after an interruption, it goes on from its
        last checkpoint.
        """


def request_digest(text: str) -> str:
    """Equal for requests that differ only in case, spacing or closing punctuation."""
    return fingerprint(re.sub(r"\s+", " ", text.casefold()).strip(" .?!"))

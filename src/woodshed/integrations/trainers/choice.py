"""The built-in trainers, and which one to use. Nothing heavy is imported until one trains."""

import gc
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from woodshed.core.training import Trained, Trainer, TrainingError, TrainingJob, TrainingStep
from woodshed.integrations import plugins
from woodshed.integrations.models import local


class PeftTrainer:
    """On a CUDA device where there is one, else on the CPU."""

    name = "peft"

    def problem(self) -> str | None:
        missing = [each for each in ("torch", "transformers", "peft") if find_spec(each) is None]
        install = "in Woodshed's checkout, pip install '.[local]'"
        return f"it needs {', '.join(missing)}: {install}" if missing else None

    def train(
        self, job: TrainingJob, folder: Path, progress: Callable[[TrainingStep], None]
    ) -> Trained:
        local.unload()  # Models that wait for their turn would double the peak of memory.
        try:
            return self._fit(job, folder, progress)
        except TrainingError:
            raise
        except Exception as error:  # The hub, peft and torch each have their own types.
            cause = str(error).strip().split("\n")[0] or type(error).__name__
            raise TrainingError(f"Training {job.base_model} failed: {cause}") from error
        finally:
            gc.collect()  # The trained network is full of cycles.

    def _fit(
        self, job: TrainingJob, folder: Path, progress: Callable[[TrainingStep], None]
    ) -> Trained:
        network, tokenizer = self._load(job)  # First, since Unsloth patches what `lora` imports.
        from woodshed.integrations.trainers.lora import fit

        return fit(network, tokenizer, job, folder, progress, self.name)

    def _load(self, job: TrainingJob) -> tuple[Any, Any]:
        from woodshed.integrations.trainers.lora import load

        return load(job)


class UnslothTrainer(PeftTrainer):
    """The same loop on Unsloth's patched model."""

    name = "unsloth"

    def problem(self) -> str | None:
        if find_spec("unsloth") is None:
            return "it is not installed: pip install unsloth"
        if problem := super().problem():
            return problem
        import torch

        return None if torch.cuda.is_available() else "it needs a CUDA device"

    def _load(self, job: TrainingJob) -> tuple[Any, Any]:
        from unsloth import FastLanguageModel  # type: ignore[import-not-found]

        network, tokenizer = FastLanguageModel.from_pretrained(
            model_name=job.parent or job.base_model,
            max_seq_length=job.max_tokens,
            load_in_4bit=False,
            use_exact_model_name=True,
        )
        if job.parent is None:
            network = FastLanguageModel.get_peft_model(
                network, r=job.rank, lora_alpha=2 * job.rank, random_state=job.seed
            )
        return network, tokenizer


def find_trainer(environment: Mapping[str, str]) -> Trainer:
    """The one that `WOODSHED_TRAINER` names, else Unsloth where it can run, else peft."""
    named = environment.get("WOODSHED_TRAINER", "").strip()
    for name in (named,) if named else ("unsloth", "peft"):
        trainer: Trainer = plugins.factory("trainers", name)()
        if (problem := trainer.problem()) is None:
            return trainer
    raise TrainingError(f"Training with {name} is unavailable: {problem}.")

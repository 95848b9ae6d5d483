"""The training loop. Importing this takes seconds."""

import json
import math
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import peft
import safetensors.torch
import torch
import transformers

from woodshed.core.records import fingerprint
from woodshed.core.training import Sample, Trained, TrainingError, TrainingJob, TrainingStep
from woodshed.integrations.files import write_atomically
from woodshed.integrations.models.engine import as_text, fetch

CHECKPOINT = "checkpoint.safetensors"
CHECKPOINT_SECONDS = 15.0
_IGNORED = -100


class Encoded(NamedTuple):
    prompt: list[int]
    reply: list[int]
    general: bool


def load(job: TrainingJob) -> tuple[Any, Any]:
    """The base model with a trainable adapter, and its tokenizer."""
    transformers.logging.set_verbosity_error()
    gpu = torch.cuda.is_available()
    precision = torch.bfloat16 if gpu and torch.cuda.is_bf16_supported() else torch.float32
    kind = transformers.AutoModelForCausalLM
    base = fetch(kind, job.base_model, dtype=precision, use_safetensors=True)
    torch.manual_seed(job.seed)
    network: Any
    if job.parent:
        network = peft.PeftModel.from_pretrained(base, job.parent, is_trainable=True)
    else:
        config = peft.LoraConfig(
            r=job.rank, lora_alpha=2 * job.rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
        network = peft.get_peft_model(base, config)
    return network.to("cuda" if gpu else "cpu"), fetch(transformers.AutoTokenizer, job.base_model)


def encode(tokenizer: Any, sample: Sample, max_tokens: int) -> Encoded:
    """The prompt as the model will meet it in use, and the reply up to its end-of-turn mark."""
    asked = [
        {"role": each.role, "content": as_text(tokenizer, each.text)} for each in sample.prompt
    ]
    said = {"role": "assistant", "content": as_text(tokenizer, sample.reply)}
    start = tokenizer.apply_chat_template(asked, add_generation_prompt=True, tokenize=False)
    whole = tokenizer.apply_chat_template([*asked, said], tokenize=False)
    # Templates of reasoning models open a new turn differently from how they show a past one.
    rest = whole[len(start) :] if whole.startswith(start) else said["content"] + tokenizer.eos_token
    prompt, reply = (
        tokenizer.encode(text, add_special_tokens=False) for text in (start, rest.rstrip("\n"))
    )
    reply = reply[: max_tokens * 3 // 4]
    return Encoded(prompt[len(reply) - max_tokens :], reply, sample.general)


def fit(
    network: Any,
    tokenizer: Any,
    job: TrainingJob,
    folder: Path,
    progress: Callable[[TrainingStep], None],
    trainer: str,
) -> Trained:
    began, cpu_began = time.monotonic(), time.process_time()
    batches = _batches([encode(tokenizer, each, job.max_tokens) for each in job.samples], job)
    weights = {name: each for name, each in network.named_parameters() if each.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), lr=job.learning_rate, weight_decay=0)
    checkpoint = _Checkpoint(folder / CHECKPOINT, fingerprint(job), weights, optimizer)
    losses = checkpoint.restore()
    resumed_at, saved = len(losses) or None, time.monotonic()
    network.train()
    for step in range(len(losses), len(batches)):
        optimizer.param_groups[0]["lr"] = job.learning_rate * _pace(step, len(batches))
        loss = reply_loss(network, batches[step])
        if not math.isfinite(loss.item()):
            raise TrainingError(f"The loss diverged at step {step + 1}. Lower the learning rate.")
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(round(loss.item(), 4))
        if time.monotonic() - saved >= CHECKPOINT_SECONDS:
            checkpoint.save(losses)
            saved = time.monotonic()
        progress(TrainingStep(step=step + 1, steps=len(batches), loss=losses[-1]))
    network.peft_config["default"].base_model_name_or_path = job.base_model
    # Left to decide about the embeddings, peft would ask the hub.
    network.save_pretrained(folder, save_embedding_layers=False)
    (folder / "README.md").unlink(missing_ok=True)  # A blank model card.
    checkpoint.path.unlink(missing_ok=True)
    return Trained(
        trainer=trainer,
        device=network.device.type,
        losses=tuple(losses),
        resumed_at=resumed_at,
        seconds=round(time.monotonic() - began, 1),
        cpu_seconds=round(time.process_time() - cpu_began, 1),
    )


def reply_loss(network: Any, batch: list[Encoded]) -> Any:
    """Over the replies alone: cross-entropy or, for general ones, divergence from the base model.

    Padding is on the left, so that only the replies' logits are computed.
    """
    width = max(len(each.prompt) + len(each.reply) for each in batch)
    kept = max(len(each.reply) for each in batch)
    rows = [each.prompt + each.reply for each in batch]

    def padded(lines: list[list[int]], filler: int, length: int) -> Any:
        filled = [[filler] * (length - len(line)) + line for line in lines]
        return torch.tensor(filled, device=network.device)

    ids = padded(rows, 0, width)[:, :-1]
    mask = padded([[1] * len(row) for row in rows], 0, width)[:, :-1]
    labels = padded([each.reply for each in batch], _IGNORED, kept)

    def predicted(chosen: list[int]) -> Any:
        logits = network(
            input_ids=ids[chosen],
            attention_mask=mask[chosen],
            position_ids=(mask[chosen].cumsum(-1) - 1).clamp(min=0),
            logits_to_keep=kept,
            use_cache=False,
        ).logits
        return logits[:, -kept:].float().log_softmax(-1)

    general = [row for row, each in enumerate(batch) if each.general]
    if general:
        with torch.no_grad(), network.disable_adapter():
            base = predicted(general)
    own = predicted(list(range(len(batch))))
    losses = -own.gather(-1, labels.clamp(min=0)[..., None])[..., 0]
    if general:
        losses[general] = (base.exp() * (base - own[general])).sum(-1)
    return losses[labels != _IGNORED].mean()


def _batches(samples: list[Encoded], job: TrainingJob) -> list[list[Encoded]]:
    """They follow from the seed alone, so a resumed job sees what it would have seen."""
    dice, size = random.Random(job.seed), job.batch_size
    epochs = (dice.sample(samples, len(samples)) for _ in range(job.epochs))
    return [epoch[at : at + size] for epoch in epochs for at in range(0, len(epoch), size)]


def _pace(step: int, steps: int) -> float:
    """A short warm-up, the full rate, and a decay over the last third."""
    return min((step + 1) / max(steps // 10, 1), 1.0, 3 * (steps - step) / steps)


class _Checkpoint(NamedTuple):
    """Weights and optimizer in one file, which is never a pickle."""

    path: Path
    job: str
    weights: dict[str, Any]
    optimizer: Any

    def save(self, losses: list[float]) -> None:
        tensors = {f"weight/{name}": each.detach().cpu() for name, each in self.weights.items()}
        for index, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{key}": each.cpu() for key, each in state.items()}
        about = {"job": self.job, "losses": json.dumps(losses)}
        write_atomically(self.path, safetensors.torch.save(tensors, about))

    def restore(self) -> list[float]:
        """The losses so far. A checkpoint that is damaged or another job's is passed over."""
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                about = file.metadata() or {}
            tensors = safetensors.torch.load_file(self.path)
        except (OSError, safetensors.SafetensorError):
            return []
        if about.get("job") != self.job:
            return []
        state: dict[int, dict[str, Any]] = {}
        for key, tensor in tensors.items():
            owner, _, name = key.partition("/")
            if owner == "weight":
                self.weights[name].data.copy_(tensor)
            else:
                state.setdefault(int(owner), {})[name] = tensor.clone()
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        return list(json.loads(about["losses"]))

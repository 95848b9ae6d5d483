"""Writes several replies at once. On a CPU, ten take little longer than two."""

from collections.abc import Sequence
from typing import Any

import torch

from woodshed.core.models import Request


def generate(
    network: Any,
    cache_argument: str,
    prompts: Sequence[list[int]],
    requests: Sequence[Request],
    ends: Sequence[int],
) -> list[list[int]]:
    """The tokens of each reply. What all the prompts start with is read once.

    Call it in inference mode.
    """
    cache: Any = None

    def forward(rows: list[list[int]], mask: Any) -> Any:
        nonlocal cache
        output = network(
            input_ids=torch.tensor(rows, device=network.device),
            attention_mask=mask.to(network.device),
            position_ids=(mask.cumsum(-1) - 1).clamp(min=0)[:, -len(rows[0]) :].to(network.device),
            use_cache=True,
            logits_to_keep=1,
            **{cache_argument: cache},
        )
        cache = output.past_key_values
        return output.logits[:, -1].float().cpu()

    columns = enumerate(zip(*(each[:-1] for each in prompts), strict=False))
    shared = next((at for at, each in columns if len(set(each)) > 1), min(map(len, prompts)) - 1)
    if shared:
        forward([prompts[0][:shared]], torch.ones(1, shared, dtype=torch.long))
        cache.batch_repeat_interleave(len(prompts))
    width = max(map(len, prompts))
    rows = [[0] * (width - len(each)) + each[shared:] for each in prompts]
    mask = torch.tensor(
        [[1] * shared + [0] * (width - len(each)) + [1] * (len(each) - shared) for each in prompts]
    )
    dice = [_dice(each.seed) for each in requests]
    written: list[list[int]] = [[] for _ in prompts]
    going = list(range(len(prompts)))
    while True:
        kept = []
        for row, (index, logits) in enumerate(zip(going, forward(rows, mask), strict=True)):
            token = _pick(logits, requests[index].temperature, dice[index])
            if token not in ends:
                written[index].append(token)
                if len(written[index]) < requests[index].max_tokens:
                    kept.append(row)
        if not kept:
            return written
        if len(kept) < len(going):
            cache.batch_select_indices(torch.tensor(kept))
        going = [going[row] for row in kept]
        rows = [written[index][-1:] for index in going]
        mask = torch.nn.functional.pad(mask[kept], (0, 1), value=1)


def _dice(seed: int | None) -> torch.Generator:
    dice = torch.Generator()
    if seed is None:
        dice.seed()
    return dice if seed is None else dice.manual_seed(seed)


def _pick(logits: Any, temperature: float, dice: torch.Generator) -> int:
    if temperature <= 0:
        return int(logits.argmax())
    return int(torch.multinomial((logits / temperature).softmax(-1), 1, generator=dice))

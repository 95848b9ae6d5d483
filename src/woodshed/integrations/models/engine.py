"""Runs one set of weights with transformers. Importing this takes seconds."""

import copy
import inspect
import io
import time
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import llguidance
import llguidance.hf
import torch
import transformers
from PIL import Image, ImageOps

from woodshed.core.events import Usage
from woodshed.core.models import ModelError, Reply, Request, TransientError, Turn, shares
from woodshed.integrations.models import batches

_BATCH_TOKENS = 3000
_CACHED_TOKENS = 6000
_CHUNK_TOKENS = 512
_GLANCE_PIXELS = 256
_LOOP_TOKENS = 48
_TILE_PIXELS = 512
# Spaced as models have seen JSON most, with no freedom to pad it for ever.
_JSON_STYLE: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Engine:
    """Not for several threads at once."""

    def __init__(self, source: str, adapter: str | None = None) -> None:
        transformers.logging.set_verbosity_error()
        self._source = source
        config = fetch(transformers.AutoConfig, source)
        sees = hasattr(config, "vision_config")
        self._processor = fetch(transformers.AutoProcessor, source) if sees else None
        self._tokenizer = fetch(transformers.AutoTokenizer, source)
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        kind = (
            transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
        )
        precision = torch.float32 if self._device == "cpu" else "auto"
        network = fetch(kind, source, dtype=precision, use_safetensors=True)
        if adapter:
            from peft import PeftModel

            network = PeftModel.from_pretrained(network, adapter).merge_and_unload()
        self._network = network.to(self._device).eval()
        renamed = "cache" in inspect.signature(network.forward).parameters  # In transformers 5.x.
        self._cache_argument = "cache" if renamed else "past_key_values"
        text_config = config.get_text_config()
        self._vocabulary: int = text_config.vocab_size
        self._window: int = getattr(text_config, "max_position_embeddings", 2048)
        ends = network.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id]
        self._ends = [each for each in dict.fromkeys(ends) if each is not None]
        self._prefixes: deque[tuple[list[int], Any]] = deque()

    def complete(self, request: Request) -> Reply:
        deadline = time.monotonic() + request.seconds
        prompt = self._render(request.turns)
        tokens, pictures = self._encode(prompt, request.turns, request.glance)
        if len(tokens) >= self._window:
            raise ModelError(
                f"The prompt has {len(tokens):,} tokens, and {self._source} reads {self._window:,}."
            )
        with torch.inference_mode():
            key, seen = self._key(tokens, request)
            reused, cache = self._recall(key)
            if pictures and reused < seen:
                reused, cache = 0, None
            else:
                pictures = {}
            step = len(tokens) if pictures else _CHUNK_TOKENS
            for start in range(reused, len(tokens), step):
                _check(deadline, request)
                logits, cache = self._forward(tokens[start : start + step], cache, **pictures)
            if seen <= len(tokens):
                self._remember(key, cache)
            likelihoods, written = None, []
            if request.choices:
                # Some templates end in "Assistant:", and then the reply starts with a space.
                gap = "" if prompt[-1].isspace() else " "
                likelihoods = self._weigh(request.choices, gap, logits[-1], cache)
                text = max(likelihoods, key=likelihoods.__getitem__)
            else:
                room = min(request.max_tokens, self._window - len(tokens))
                written = self._generate(request, room, logits[-1], cache, deadline)
                text = self._tokenizer.decode(written, skip_special_tokens=True)
        usage = Usage(
            input_tokens=len(tokens) - reused, cache_read_tokens=reused, output_tokens=len(written)
        )
        return Reply(
            text=text,
            usage=usage,
            cost_usd=0.0,
            probabilities=shares(likelihoods) if likelihoods else None,
            likelihoods=likelihoods,
        )

    def complete_all(self, requests: Sequence[Request]) -> list[Reply]:
        """Free text, many at a time."""
        prompts = [self._encode(self._render(each.turns), ())[0] for each in requests]
        longest = max(map(len, prompts)) + max(each.max_tokens for each in requests)
        size = _BATCH_TOKENS // longest
        if self._processor or min(size, len(requests)) < 2 or longest > self._window:
            return [self.complete(each) for each in requests]
        written: list[list[int]] = []
        for at in range(0, len(requests), size):
            part = prompts[at : at + size], requests[at : at + size]
            with torch.inference_mode():
                written += batches.generate(self._network, self._cache_argument, *part, self._ends)
        return [
            Reply(
                text=self._tokenizer.decode(tokens, skip_special_tokens=True),
                usage=Usage(input_tokens=len(prompt), output_tokens=len(tokens)),
                cost_usd=0.0,
            )
            for prompt, tokens in zip(prompts, written, strict=True)
        ]

    def _render(self, turns: tuple[Turn, ...]) -> str:
        template = self._processor or self._tokenizer
        if not template.chat_template:
            raise ModelError(f"{self._source} is not a chat model: it has no chat template.")
        messages = []
        for turn in turns:
            content: Any = as_text(self._tokenizer, turn.text)
            if self._processor:
                content = [
                    *[{"type": "image"}] * len(turn.images),
                    {"type": "text", "text": content},
                ]
            elif turn.images:
                raise ModelError(f"{self._source} cannot see images. Plain `local` can.")
            messages.append({"role": turn.role, "content": content})
        return str(
            template.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        )

    def _encode(
        self, prompt: str, turns: tuple[Turn, ...], glance: bool = False
    ) -> tuple[list[int], dict[str, Any]]:
        images = [_open(image) for turn in turns for image in turn.images]
        if not (images and self._processor):
            return self._tokenizer.encode(prompt, add_special_tokens=False), {}
        options: dict[str, Any] = {}
        processor = self._processor
        if getattr(self._processor.image_processor, "do_image_splitting", False):
            # Left alone, SmolVLM enlarges every image to 17 tiles, and each takes a second.
            small = max(max(image.size) for image in images) <= _TILE_PIXELS
            options["size"] = {"longest_edge": _TILE_PIXELS * (1 if small else 2)}
            if glance and processor.image_processor.max_image_size["longest_edge"] == _TILE_PIXELS:
                edge = {"longest_edge": _GLANCE_PIXELS}
                options = {"size": edge, "max_image_size": edge, "do_image_splitting": False}
                processor = copy.copy(processor)
                processor.image_seq_len //= (_TILE_PIXELS // _GLANCE_PIXELS) ** 2
        inputs = processor(text=prompt, images=images, return_tensors="pt", **options)
        inputs = dict(inputs.to(self._device))
        inputs.pop("attention_mask", None)
        return inputs.pop("input_ids")[0].tolist(), inputs

    def _key(self, tokens: list[int], request: Request) -> tuple[list[int], int]:
        """The tokens with the images told apart, and how many must be cached to skip the images."""
        images = tuple(image for turn in request.turns for image in turn.images)
        if not images:
            return tokens, 0
        config = self._network.config
        if config.model_type != "idefics3":  # Others may place later tokens by the images' shapes.
            return tokens, len(tokens) + 1
        mark = -1 - abs(hash((images, request.glance)))
        key = [mark if each == config.image_token_id else each for each in tokens]
        return key, len(key) - key[::-1].index(mark)

    def _forward(self, tokens: list[int], cache: Any, keep: int = 1, **inputs: Any) -> Any:
        ids = torch.tensor([tokens], device=self._device)
        inputs[self._cache_argument] = cache
        output = self._network(input_ids=ids, use_cache=True, logits_to_keep=keep, **inputs)
        return output.logits[0].float().cpu(), output.past_key_values

    def _recall(self, tokens: list[int]) -> tuple[int, Any]:
        """The attention cache for the longest start of `tokens` that has been read before."""
        length, cache = max(
            ((_shared(tokens[:-1], known), cache) for known, cache in self._prefixes),
            key=lambda pair: pair[0],
            default=(0, None),
        )
        if not length or cache is None:
            return 0, None
        cache = copy.deepcopy(cache)
        if extra := cache.get_seq_length() - length:
            cache.crop(-extra)
        return length, cache

    def _remember(self, tokens: list[int], cache: Any) -> None:
        # A sliding or recurrent layer forgets, so its cache cannot be cut back to a prefix.
        plain = all(type(layer) is transformers.DynamicLayer for layer in cache.layers)
        if plain and len(tokens) <= _CACHED_TOKENS:
            self._prefixes = deque(
                each for each in self._prefixes if each[0] != tokens[: len(each[0])]
            )
            self._prefixes.append((tokens, copy.deepcopy(cache)))
            while sum(len(known) for known, _ in self._prefixes) > _CACHED_TOKENS:
                self._prefixes.popleft()

    def _weigh(
        self, choices: tuple[str, ...], gap: str, first: Any, cache: Any
    ) -> dict[str, float]:
        spelled = {c: self._tokenizer.encode(gap + c, add_special_tokens=False) for c in choices}
        scores = {}
        for choice, tokens in spelled.items():
            if any(
                other != tokens and other[: len(tokens)] == tokens for other in spelled.values()
            ):
                tokens = [*tokens, self._ends[0]]  # Else "1" would always beat "10".
            logits = first[None]
            if rest := tokens[:-1]:
                later, _ = self._forward(rest, copy.deepcopy(cache), keep=len(rest))
                logits = torch.cat([logits, later])
            scores[choice] = float(logits.log_softmax(-1)[range(len(tokens)), tokens].sum())
        return scores

    def _generate(
        self, request: Request, room: int, logits: Any, cache: Any, deadline: float
    ) -> list[int]:
        matcher = self._matcher(request.schema) if request.schema else None
        dice = torch.Generator()
        if request.seed is None:
            dice.seed()
        else:
            dice.manual_seed(request.seed)
        written: list[int] = []
        while len(written) < room:
            _check(deadline, request)
            if matcher:
                allowed = torch.frombuffer(
                    bytearray(matcher.compute_logit_bias()), dtype=torch.uint8
                )
                logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
            if request.temperature > 0:
                odds = (logits / request.temperature).softmax(-1)
                new = [int(torch.multinomial(odds, 1, generator=dice))]
            else:
                new = [int(logits.argmax())]
            if new[0] in self._ends:
                break
            if matcher:
                # What the schema leaves no choice about is read in one pass, not token by token.
                matcher.consume_token(new[0])
                forced = matcher.compute_ff_tokens()
                matcher.consume_tokens(forced)
                new += forced
            written += new
            if (matcher and matcher.is_stopped()) or _is_stuck(written):
                break
            later, cache = self._forward(new, cache)
            logits = later[-1]
        return written

    def _matcher(self, schema: dict[str, Any]) -> llguidance.LLMatcher:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema, overrides=_JSON_STYLE)
        matcher = llguidance.LLMatcher(self._grammar_tokenizer, grammar, log_level=0)
        if matcher.is_error():
            raise ModelError(f"The local model cannot follow this schema: {matcher.get_error()}")
        return matcher

    @cached_property
    def _grammar_tokenizer(self) -> llguidance.LLTokenizer:
        size = max(self._vocabulary, len(self._tokenizer))
        return llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=size, eos_token=self._ends)


def as_text(tokenizer: Any, text: str) -> str:
    """Breaks up control tokens, so that text from a transcript cannot start a turn."""
    for token in tokenizer.added_tokens_decoder.values():
        if token.special:
            text = text.replace(token.content, f"{token.content[0]} {token.content[1:]}")
    return text


def fetch(kind: Any, source: str, **options: Any) -> Any:
    """From the disk if it is there: once downloaded, a model never touches the network."""
    try:
        transformers.logging.disable_progress_bar()
        return kind.from_pretrained(source, local_files_only=True, **options)
    except (OSError, ValueError, TypeError):
        transformers.logging.enable_progress_bar()
        return kind.from_pretrained(source, **options)


def _open(image: bytes) -> Image.Image:
    try:
        return ImageOps.exif_transpose(Image.open(io.BytesIO(image))).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise ModelError("An image in the prompt cannot be read.") from error


def _shared(first: list[int], second: list[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _is_stuck(written: list[int]) -> bool:
    """Small models fall into loops, and would keep on for minutes."""
    for period in range(1, _LOOP_TOKENS):
        span = max(4 * period, _LOOP_TOKENS)
        if len(written) >= span and written[-span:-period] == written[period - span :]:
            return True
    return False


def _check(deadline: float, request: Request) -> None:
    if time.monotonic() > deadline:
        raise TransientError(f"no reply within {request.seconds:g} seconds")

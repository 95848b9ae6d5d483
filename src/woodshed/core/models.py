"""Language models. Stages talk to a `Model`; a `Backend` is the one method that a plugin writes."""

import math
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Protocol, TypeVar, runtime_checkable

import msgspec
from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.events import Usage
from woodshed.core.meters import Meter
from woodshed.core.records import Record, now
from woodshed.core.redaction import redact
from woodshed.core.text import count, excerpt, one_line

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 60.0
_IMAGE_STARTS = {b"\x89PNG": "png", b"\xff\xd8": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


class ModelError(WoodshedError):
    """The model gave no usable reply. That is never the agent's failure."""


class TransientError(ModelError):
    """Asking again may work: a 429, a 5xx, a lost connection, a reply that came too late."""

    def __init__(self, message: str, wait_seconds: float | None = None) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class RateLimitError(TransientError):
    """The provider wants us to wait. If that lasts, it reaches the caller as this type too."""


class BadReplyError(ModelError):
    """The model answered, but not in the form that was asked for."""

    def __init__(self, message: str, reply: str = "") -> None:
        super().__init__(message)
        self.reply = reply


class BudgetError(ModelError):
    """The job has spent what it was allowed."""


class Turn(Record, frozen=True, kw_only=True, omit_defaults=True):
    role: Literal["system", "user", "assistant"] = "user"
    text: str
    images: tuple[bytes, ...] = ()
    """PNG, JPEG, GIF or WebP files."""


Prompt = str | Sequence[Turn]


class Request(Record, frozen=True, kw_only=True):
    turns: tuple[Turn, ...]
    schema: dict[str, Any] | None = None
    """The reply is to be JSON that fits this JSON Schema."""
    choices: tuple[str, ...] = ()
    """The reply is to be one of these."""
    glance: bool = False
    """Images are to be seen at low resolution, where the model allows that."""
    max_tokens: int = 1024
    temperature: float = 0.0
    seed: int | None = None
    seconds: float = 300.0


class Reply(Record, frozen=True, kw_only=True):
    text: str
    usage: Usage = Usage()
    cost_usd: float | None = None
    probabilities: dict[str, float] | None = None
    """Of each of the request's choices, summing to 1. None where the model cannot tell."""
    likelihoods: dict[str, float] | None = None
    """Of each choice among all possible replies, as a logarithm. Only local models can tell."""


class Backend(Protocol):
    """Registered under `woodshed.models`, and built as `Backend(name, environment)`.

    `name` is what the user wrote after the colon, or "". Building is cheap: connect or load on
    the first request. `complete` may be called from several threads. It makes one attempt, within
    `request.seconds`, and raises `TransientError` if another might work, else `ModelError`.
    """

    name: str

    def complete(self, request: Request) -> Reply: ...


@runtime_checkable
class Batching(Protocol):
    """A backend that writes several free texts faster together than one by one."""

    def complete_all(self, requests: Sequence[Request]) -> list[Reply]: ...


class Exchange(Record, frozen=True, kw_only=True):
    """One attempt, for the log."""

    model: str
    at: datetime
    seconds: float
    request: Request
    reply: Reply | None = None
    error: str | None = None


class LoggedCall(Record, frozen=True, kw_only=True):
    """An exchange as it is stored: redacted, and with its images only counted."""

    id: str
    project: str
    purpose: str
    subject: str | None = None
    """The id of the finding, proposal or run that it was about."""
    model: str
    at: datetime
    seconds: float
    prompt: tuple[Turn, ...]
    images: int = 0
    reply: Reply | None = None
    error: str | None = None


class Budget:
    """What one job may spend, over all its models and threads. Failed attempts count too.

    It is checked before each call, so the last one may pass the limit on tokens or dollars.
    """

    def __init__(
        self,
        *,
        calls: int | None = None,
        tokens: int | None = None,
        usd: float | None = None,
        meter: Meter | None = None,
    ) -> None:
        self._meter = meter
        self._limits = {"calls": calls, "tokens": tokens, "usd": usd}
        self._lock = threading.Lock()
        self.calls = 0
        self.tokens = 0
        self.usd = 0.0

    def begin_call(self) -> None:
        if self._meter:
            self._meter.admit()
        with self._lock:
            for unit, limit in self._limits.items():
                if limit is not None and getattr(self, unit) >= limit:
                    raise BudgetError(
                        f"This job has reached its model budget (max_{unit} = {limit}). "
                        "The [model] table of .woodshed/settings.toml sets it."
                    )
            self.calls += 1

    def charge(self, reply: Reply) -> None:
        with self._lock:
            self.tokens += reply.usage.fresh_tokens
            self.usd += reply.cost_usd or 0


class Model:
    """A backend with typed replies, retries, a time limit, a budget and a log."""

    def __init__(
        self,
        backend: Backend,
        *,
        budget: Budget | None = None,
        log: Callable[[Exchange], None] | None = None,
        seconds: float = 300.0,
        attempts: int = 3,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.backend = backend
        self.budget = budget or Budget()
        self._log = log
        self._seconds = seconds
        self._attempts = attempts
        self._sleep = sleep

    @property
    def name(self) -> str:
        return self.backend.name

    def write(
        self,
        prompt: Prompt,
        *,
        max_tokens: int = 1024,
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> str:
        """Free text."""
        request = self.request(prompt, max_tokens=max_tokens, temperature=temperature, seed=seed)
        return self.send(request, lambda reply: reply.text.strip())

    def write_all(self, requests: Sequence[Request]) -> list[str]:
        """Free text for each of these requests, which hold no images. A text may be empty."""
        if not (requests and isinstance(self.backend, Batching)):
            return [self.send(each, lambda reply: reply.text.strip()) for each in requests]
        for _ in requests:
            self.budget.begin_call()
        at, started = now(), time.monotonic()
        replies = self.backend.complete_all(list(map(self._without_secrets, requests)))
        seconds = (time.monotonic() - started) / len(requests)
        for request, reply in zip(requests, replies, strict=True):
            self.budget.charge(reply)
            if self._log:
                self._log(
                    Exchange(model=self.name, at=at, seconds=seconds, request=request, reply=reply)
                )
        return [reply.text.strip() for reply in replies]

    def ask(
        self,
        prompt: Prompt,
        answer: type[T],
        *,
        max_tokens: int = 1024,
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> T:
        """A value of the type `answer`: a record, whose `Meta` constraints are enforced too."""
        request = self.request(prompt, max_tokens=max_tokens, temperature=temperature, seed=seed)
        request = replace(request, schema=schema_of(answer))
        return self.send(request, lambda reply: decode(reply.text, answer))

    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Reply:
        """A reply whose `text` is one of `choices`, with their `probabilities` if it can tell."""
        request = self.request(prompt, choices=tuple(choices), max_tokens=256)
        return self.send(request, lambda reply: replace(reply, text=_choice(reply.text, choices)))

    def request(self, prompt: Prompt, **fields: Any) -> Request:
        turns = (Turn(text=prompt),) if isinstance(prompt, str) else tuple(prompt)
        return Request(turns=turns, **{"seconds": self._seconds, **fields})

    def send(self, request: Request, read: Callable[[Reply], T]) -> T:
        """What `read` makes of the reply. If it raises `ValueError`, the model is told why."""
        asked = request = self._without_secrets(request)
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._attempt(asked, read)
            except TransientError as error:
                wait = error.wait_seconds or 2 ** (attempt - 1)
                if attempt >= self._attempts or wait > LONGEST_WAIT_SECONDS:
                    message = self._giving_up(attempt, error)
                    if isinstance(error, RateLimitError):
                        raise RateLimitError(message, error.wait_seconds) from error
                    raise ModelError(message) from error
                self._sleep(wait)
            except BadReplyError as error:
                if attempt >= self._attempts:
                    raise BadReplyError(self._giving_up(attempt, error), error.reply) from error
                again = f"That cannot be used ({error}). Reply again, in the form asked for."
                objection = Turn(role="assistant", text=error.reply), Turn(text=again)
                asked = replace(request, turns=(*request.turns, *objection))

    def _without_secrets(self, request: Request) -> Request:
        """A local model runs in this process, so nothing leaves it."""
        if self.name.startswith("local:"):
            return request
        turns = tuple(replace(turn, text=redact(turn.text)) for turn in request.turns)
        return replace(request, turns=turns)

    def _attempt(self, request: Request, read: Callable[[Reply], T]) -> T:
        self.budget.begin_call()
        exchange = Exchange(model=self.name, at=now(), seconds=0, request=request)
        started = time.monotonic()
        try:
            reply = self.backend.complete(request)
            exchange = replace(exchange, reply=reply)
            self.budget.charge(reply)
            if not reply.text.strip():
                raise TransientError("the reply was empty")
            try:
                return read(reply)
            except (ValueError, msgspec.DecodeError) as error:
                raise BadReplyError(str(error), reply.text) from error
        except ModelError as error:
            exchange = replace(exchange, error=str(error))
            raise
        finally:
            if self._log:
                self._log(replace(exchange, seconds=time.monotonic() - started))

    def _giving_up(self, attempts: int, error: ModelError) -> str:
        cause = one_line(excerpt(str(error), 400)).rstrip(".")
        return f"{self.name} gave no usable reply in {count(attempts, 'attempt')}: {cause}."


def schema_of(answer: type) -> dict[str, Any]:
    """A JSON Schema whose root is the type itself: endpoints refuse a root that is a reference."""
    schema = msgspec.json.schema(answer)
    for record in schema.get("$defs", {}).values():
        if "properties" in record:
            # Given room for more keys, a small model invents them until it runs out of tokens.
            record["additionalProperties"] = False
    if "$ref" not in schema:
        return schema
    reference, definitions = schema["$ref"], dict(schema["$defs"])
    name = reference.rpartition("/")[2]
    root = definitions[name]
    if msgspec.json.encode(reference) not in msgspec.json.encode(definitions):
        del definitions[name]
    return {**root, "$defs": definitions} if definitions else dict(root)


def decode(text: str, answer: type[T]) -> T:
    """Reads JSON, also where a model has put it in a code fence or between remarks."""
    said = text.rpartition("</think>")[2]
    wrapped = re.findall(r"(?ms)^```\w*\n(.*?)^```", said) + re.findall(r"(?s)\{.*\}", said)
    for candidate in (text, said, *wrapped):
        try:
            value = msgspec.json.decode(candidate)
        except msgspec.DecodeError:
            continue
        return msgspec.convert(value, answer, strict=False)
    raise ValueError("the reply was not valid JSON")


def with_form(request: Request) -> tuple[Turn, ...]:
    """The turns, ending with the form of the reply in words, for models that cannot be forced."""
    if request.choices:
        form = f"Reply with exactly one of these, and nothing else: {', '.join(request.choices)}"
    elif request.schema:
        schema = msgspec.json.encode(request.schema).decode()
        form = f"Reply with JSON that fits this schema, and nothing else: {schema}"
    else:
        return request.turns
    *earlier, last = request.turns
    return (*earlier, replace(last, text=f"{last.text}\n\n{form}"))


def image_format(image: bytes) -> str:
    for start, name in _IMAGE_STARTS.items():
        if image.startswith(start):
            return name
    raise ModelError("An image in the prompt is not a PNG, JPEG, GIF or WebP file.")


def shares(log_probabilities: Mapping[str, float]) -> dict[str, float]:
    """Probabilities that sum to 1 over these choices alone."""
    top = max(log_probabilities.values())
    weights = {choice: math.exp(each - top) for choice, each in log_probabilities.items()}
    return {choice: weight / sum(weights.values()) for choice, weight in weights.items()}


def _choice(text: str, choices: Sequence[str]) -> str:
    if text in choices:
        return text
    said = text.strip().lstrip("\"'`*").casefold()
    for choice in sorted(choices, key=len, reverse=True):
        if re.match(rf"{re.escape(choice.casefold())}(?!\w)", said):
            return choice
    raise ValueError(f"the reply was none of: {', '.join(choices)}")

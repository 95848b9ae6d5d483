"""One request to Ollama's own API.

Its OpenAI-compatible one cannot set the size of the context. That is 4,096 tokens on most
machines, and a longer prompt is cut without a word.
"""

import http.client
from base64 import b64encode
from urllib.parse import urlsplit

import msgspec

from woodshed.core.events import Usage
from woodshed.core.models import (
    ModelError,
    RateLimitError,
    Reply,
    Request,
    TransientError,
    shares,
    with_form,
)
from woodshed.core.text import one_line
from woodshed.integrations.models.exchange import Address, Answer
from woodshed.integrations.nodes import Node
from woodshed.integrations.sandboxes.forwarding import ask

_LEAST_CONTEXT = 8192
_IMAGE_TOKENS = 2048


def exchange(address: Address, request: Request) -> Answer:
    place = urlsplit(address.url).netloc.rpartition("@")[2]
    # Most text has 3 or more bytes a token, and none has less than 1.
    for bytes_a_token in (3, 1):
        status, body = _post(address, request, _context(request, bytes_a_token))
        said = one_line(body["error"].shown or body.text, 200).rstrip(".")
        too_long = status >= 400 and "context" in said and "exceed" in said
        if not too_long:
            break
    message = f"{place} answered {status} ({said})"
    if too_long:
        raise ModelError(f"The prompt is longer than all that {address.model} can read: {said}.")
    if status in (402, 429):
        raise RateLimitError(message)
    if status >= 500 or (status < 400 and not body["done"]):
        raise TransientError(message)
    if status >= 400:
        advice = {
            401: f" Check {address.key_variable}.",
            404: f" Try `ollama pull {address.model}`.",
        }
        raise ModelError(f"{message}.{advice.get(status, '')}")
    text = body["message"]["content"].text
    reply = Reply(
        text=text,
        usage=Usage(
            input_tokens=body["prompt_eval_count"].count, output_tokens=body["eval_count"].count
        ),
        probabilities=_probabilities(body["logprobs"].first, request.choices),
    )
    thought = bool(body["message"]["thinking"]) or not text
    return Answer(reply, cut_by_thinking=body["done_reason"].text == "length" and thought)


def _context(request: Request, bytes_a_token: int) -> int:
    """A power of two, since each new size loads the model again."""
    tokens = request.max_tokens + sum(
        len(turn.text.encode(errors="replace")) // bytes_a_token + _IMAGE_TOKENS * len(turn.images)
        for turn in with_form(request)
    )
    return max(1 << (tokens + 256).bit_length(), _LEAST_CONTEXT)


def _post(address: Address, request: Request, context: int) -> tuple[int, Node]:
    options = {"num_ctx": context, "num_predict": request.max_tokens}
    body = {
        "model": address.model,
        "messages": [
            {
                "role": turn.role,
                "content": turn.text,
                "images": [b64encode(image).decode() for image in turn.images],
            }
            for turn in with_form(request)
        ],
        "options": {**options, "temperature": request.temperature}
        | ({} if request.seed is None else {"seed": request.seed}),
        "stream": False,
        "truncate": False,
        **({"format": request.schema} if request.schema else {}),
        **({"logprobs": True, "top_logprobs": 20} if request.choices else {}),
    }
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {address.key}"}
    url = f"{address.url}/api/chat"
    with ask(url, headers, msgspec.json.encode(body), request.seconds) as reply:
        try:
            text = reply.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            raise TransientError(f"the reply broke off ({error})") from error
    if reply.status >= 400 and len(address.key) > len("none"):
        text = text.replace(address.key, "[redacted]")
    return reply.status, Node(text).decoded


def _probabilities(first: Node, choices: tuple[str, ...]) -> dict[str, float] | None:
    """Known only where every choice is among the likeliest first tokens."""
    likeliest = sorted(
        (each["logprob"].value, each["token"].text) for each in first["top_logprobs"]
    )
    known = {token.strip(): logprob for logprob, token in likeliest}
    if choices and known.keys() >= set(choices):
        return shares({choice: known[choice] for choice in choices})
    return None

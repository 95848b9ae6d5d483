"""One request to an endpoint, through pydantic-ai. Importing this takes seconds."""

import asyncio
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

from pydantic_ai import messages
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from woodshed.core import usage_limits
from woodshed.core.events import Usage
from woodshed.core.models import (
    ModelError,
    RateLimitError,
    Reply,
    Request,
    TransientError,
    Turn,
    image_format,
    shares,
    with_form,
)
from woodshed.core.records import now
from woodshed.core.text import excerpt, one_line
from woodshed.integrations.models.exchange import Address, Answer

_THINKING_TOKENS = 4096

# pydantic-ai leaves out what a model does not take, such as a temperature, and says so each time.
warnings.filterwarnings("ignore", message=".*[Ss]ampling parameters", category=UserWarning)


def exchange(address: Address, request: Request) -> Answer:
    place = urlsplit(address.url).netloc.rpartition("@")[2]
    attempt = _send(address, request)
    try:
        response = _wait_for(asyncio.wait_for(attempt, request.seconds))
    except TimeoutError as error:
        raise TransientError(f"{place} did not reply within {request.seconds:g} seconds") from error
    except ModelHTTPError as error:
        raise _refusal(error, address, place) from error
    except ModelAPIError as error:
        if not isinstance(error.__cause__, ValueError):
            raise TransientError(f"cannot reach {place} ({_told(error, address)})") from error
        raise TransientError(f"what {place} sent was not the API's JSON") from error
    except ModelError:
        raise
    except Exception as error:  # A body that is not the protocol's fails in many ways.
        raise TransientError(f"what {place} sent was not the API's JSON") from error
    reply = _reply(response, address, request)
    thought = response.thinking or response.usage.details.get("reasoning_tokens") or not reply.text
    return Answer(reply, cut_by_thinking=response.finish_reason == "length" and bool(thought))


def _wait_for(attempt: Any) -> Any:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(attempt)
    with ThreadPoolExecutor(1) as pool:  # The caller's own loop cannot be entered twice.
        return pool.submit(asyncio.run, attempt).result()


async def _send(address: Address, request: Request) -> messages.ModelResponse:
    client, model = _connect(address, request.seconds)
    # Thinking counts as output, and a limit meant for the answer would leave none.
    thinks = address.protocol == "openai" and not address.own_server
    limit = request.max_tokens + thinks * _THINKING_TOKENS
    settings: Any = {"max_tokens": limit}
    if address.protocol == "openai":
        settings["temperature"] = request.temperature  # Anthropic's API no longer takes one.
        if request.seed is not None:
            settings["seed"] = request.seed
        if address.own_server:
            settings["extra_body"] = {"max_tokens": limit}  # Some read only the older name.
        if request.choices and address.own_server:
            settings |= {"openai_logprobs": True, "openai_top_logprobs": 20}
    async with client:
        return await model_request(
            model,
            list(map(_message, with_form(request))),
            model_settings=settings,
            model_request_parameters=_form(address, request),
            instrument=False,
        )


def _connect(address: Address, seconds: float) -> tuple[Any, Any]:
    """With the libraries' own retries off: ours are logged and budgeted."""
    options: Any = {"base_url": address.url, "api_key": address.key, "timeout": seconds + 1}
    if address.protocol == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AsyncAnthropic(max_retries=0, **options)
        provider = AnthropicProvider(anthropic_client=anthropic)
        return anthropic, AnthropicModel(address.model, provider=provider)
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = AsyncOpenAI(max_retries=0, **options)
    return openai, OpenAIChatModel(address.model, provider=OpenAIProvider(openai_client=openai))


def _form(address: Address, request: Request) -> ModelRequestParameters:
    """Every Claude can be made to call a tool. The other servers enforce a response format."""
    schema = request.schema
    if not schema or schema.get("type") != "object":
        return ModelRequestParameters()
    if address.protocol == "anthropic":
        tool = ToolDefinition(name="reply", parameters_json_schema=schema, kind="output")
        return ModelRequestParameters(
            output_mode="tool", output_tools=[tool], allow_text_output=False
        )
    form = OutputObjectDefinition(json_schema=schema, name="reply")
    return ModelRequestParameters(output_mode="native", output_object=form)


def _message(turn: Turn) -> messages.ModelMessage:
    if turn.role == "assistant":
        return messages.ModelResponse(parts=[messages.TextPart(turn.text)])
    if turn.role == "system":
        return messages.ModelRequest(parts=[messages.SystemPromptPart(turn.text)])
    images = [
        messages.BinaryContent(image, media_type=f"image/{image_format(image)}")
        for image in turn.images
    ]
    content: Any = [*images, turn.text] if images else turn.text
    return messages.ModelRequest(parts=[messages.UserPromptPart(content)])


def _reply(response: messages.ModelResponse, address: Address, request: Request) -> Reply:
    calls, used = response.tool_calls, response.usage
    usage = Usage(
        input_tokens=used.input_tokens - used.cache_read_tokens - used.cache_write_tokens,
        output_tokens=used.output_tokens,
        cache_read_tokens=used.cache_read_tokens,
        cache_write_tokens=used.cache_write_tokens,
    )
    return Reply(
        text=calls[0].args_as_json_str() if calls else response.text or "",
        usage=usage if used.total_tokens else Usage(),
        cost_usd=_price(response) if used.total_tokens else None,
        probabilities=_probabilities(response, request.choices),
    )


def _price(response: messages.ModelResponse) -> float | None:
    try:
        return float(response.cost().total_price)
    except (LookupError, ValueError, AssertionError):
        return None


def _probabilities(
    response: messages.ModelResponse, choices: tuple[str, ...]
) -> dict[str, float] | None:
    """Known only where every choice is among the likeliest first tokens."""
    tokens = (response.provider_details or {}).get("logprobs")
    if not (tokens and choices):
        return None
    likeliest = sorted(tokens[0]["top_logprobs"], key=lambda each: each["logprob"])
    first = {each["token"].strip(): each["logprob"] for each in likeliest}
    known = first.keys() >= set(choices)
    return shares({choice: first[choice] for choice in choices}) if known else None


def _refusal(error: ModelHTTPError, address: Address, place: str) -> ModelError:
    status, said = error.status_code, error.body
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message")):
        said = inner
    message = f"{place} answered {status}" + (f" ({_told(said, address)})" if said else "")
    wait = (error.headers or {}).get("retry-after", "")
    seconds = float(wait) if wait.replace(".", "", 1).isdecimal() else None
    if status in (402, 429) or usage_limits.is_limit(message):
        return RateLimitError(message, seconds or usage_limits.seconds_left(message, now()))
    if status >= 500 or status in (408, 409):
        return TransientError(message, seconds)
    if status in (401, 403):
        return ModelError(f"{message}. Check {address.key_variable}.")
    if status == 404:
        return ModelError(f"{message}. Check the name {address.model!r}, and the address.")
    return ModelError(f"{message}.")


def _told(said: object, address: Address) -> str:
    """Servers quote a key that they reject."""
    text = str(said) or type(said).__name__
    if len(address.key) > 4:
        text = text.replace(address.key, "[redacted]")
    return one_line(excerpt(text, 2000), 200).rstrip(".")

"""Anthropic's API, Ollama's, and any endpoint that speaks OpenAI's, such as vLLM or llama.cpp."""

from collections.abc import Mapping
from typing import ClassVar, Literal
from urllib.parse import urlsplit

from msgspec.structs import astuple, replace

from woodshed.core.errors import UsageError
from woodshed.core.events import Usage
from woodshed.core.models import ModelError, Reply, Request
from woodshed.integrations.models.exchange import Address, Answer

_ROOM_TO_THINK = 16_384


class _Hosted:
    """The address and the key come from the environment only. Settings come with a clone."""

    kind: ClassVar[str]
    protocol: ClassVar[Literal["anthropic", "openai"]] = "openai"
    usual_url: ClassVar[str]

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        if not name:
            raise UsageError(f"Name the model too, as in `{self.kind}:NAME`.")
        self.name = f"{self.kind}:{name}"
        url, variable = self._url(environment), f"{self.kind.upper()}_API_KEY"
        if not _is_web_address(url):
            raise UsageError(f"The address for {self.name} must start with http:// or https://.")
        key, own = environment.get(variable, "").strip(), not url.startswith(self.usual_url)
        if not (key or own):
            raise UsageError(
                f"{self.name} needs {variable}. With a subscription and no key, "
                "use the model `claude-code` or `codex`."
            )
        self._address = Address(
            protocol=self.protocol,
            model=name,
            url=url,
            key=key or "none",
            key_variable=variable,
            own_server=own,
        )
        self._thinks = False
        host = urlsplit(url).netloc.rpartition("@")[2]
        self.account = f"the API key in {variable}, at {host}" if key else f"the server at {host}"

    def _url(self, environment: Mapping[str, str]) -> str:
        return environment.get(f"{self.kind.upper()}_BASE_URL", "").strip() or self.usual_url

    def complete(self, request: Request) -> Reply:
        """Only a model that is seen to think gets room for it: others refuse so high a limit."""
        wasted = Reply(text="")
        if not self._thinks:
            answer = self._exchange(request)
            if not answer.cut_by_thinking:
                return answer.reply
            self._thinks, wasted = True, answer.reply
        limit = request.max_tokens + _ROOM_TO_THINK
        answer = self._exchange(replace(request, max_tokens=limit))
        reply = answer.reply
        if answer.cut_by_thinking and not reply.text.strip():
            raise ModelError(f"{self.name} thought for {limit:,} tokens and gave no reply.")
        cost = reply.cost_usd and reply.cost_usd + (wasted.cost_usd or 0)
        counts = zip(astuple(reply.usage), astuple(wasted.usage), strict=True)
        summed = (kept and kept + (lost or 0) for kept, lost in counts)
        usage = Usage(**dict(zip(Usage.__struct_fields__, summed, strict=True)))
        return replace(reply, usage=usage, cost_usd=cost)

    def _exchange(self, request: Request) -> Answer:
        from woodshed.integrations.models.wire import exchange

        return exchange(self._address, request)


class AnthropicBackend(_Hosted):
    kind = "anthropic"
    protocol = "anthropic"
    usual_url = "https://api.anthropic.com"


class OpenAIBackend(_Hosted):
    kind = "openai"
    usual_url = "https://api.openai.com/v1"


class OllamaBackend(_Hosted):
    kind = "ollama"
    usual_url = "https://ollama.com"

    def _exchange(self, request: Request) -> Answer:
        from woodshed.integrations.models.ollama import exchange

        return exchange(self._address, request)

    def _url(self, environment: Mapping[str, str]) -> str:
        """OLLAMA_HOST may lack the scheme and the port, as it may for Ollama itself."""
        host = environment.get("OLLAMA_HOST", "").strip().rstrip("/") or "127.0.0.1"
        if "://" not in host:
            has_port = host.rpartition(":")[2].isdigit() and ":" in host
            host = f"http://{host}" if has_port else f"http://{host}:11434"
        return host.removesuffix("/v1")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False

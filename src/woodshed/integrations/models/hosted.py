"""Anthropic's API, and any endpoint that speaks OpenAI's: Ollama, vLLM, llama.cpp and others."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal
from urllib.parse import urlsplit

from woodshed.core.errors import UsageError
from woodshed.core.models import Reply, Request


@dataclass(frozen=True, kw_only=True)
class Address:
    protocol: Literal["anthropic", "openai"]
    model: str
    url: str
    key: str = field(repr=False)
    key_variable: str
    own_server: bool
    """It is not the vendor's, so the vendor's prices and newest parameters do not apply."""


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

    def _url(self, environment: Mapping[str, str]) -> str:
        return environment.get(f"{self.kind.upper()}_BASE_URL", "").strip() or self.usual_url

    def complete(self, request: Request) -> Reply:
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

    def _url(self, environment: Mapping[str, str]) -> str:
        """OLLAMA_HOST may lack the scheme and the port, as it may for Ollama itself."""
        host = environment.get("OLLAMA_HOST", "").strip().rstrip("/") or "127.0.0.1"
        if "://" not in host:
            has_port = host.rpartition(":")[2].isdigit() and ":" in host
            host = f"http://{host}" if has_port else f"http://{host}:11434"
        return f"{host.removesuffix('/v1')}/v1"


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False

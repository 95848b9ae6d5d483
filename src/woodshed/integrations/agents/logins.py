"""How an agent gets to its model with an API key, which stays outside the sandbox."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from woodshed.core import usage_limits
from woodshed.core.agents import UsageLimitError
from woodshed.core.errors import WoodshedError
from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Endpoint, Execution
from woodshed.core.text import one_line

STAND_IN = "stand-in"
"""What the sandbox holds in place of the key."""
ANTHROPIC_URL = "https://api.anthropic.com"
OPENAI_URL = "https://api.openai.com/v1"
NO_KEY = "none"


@dataclass(frozen=True, kw_only=True)
class Login:
    url: str
    secrets: Mapping[str, str] = field(repr=False)
    variable: str = ""
    """The one that the client looks for its secret in."""
    listing: str = "/models"
    """A path that costs nothing to ask for, and needs the login."""
    header: str = "Authorization"

    @property
    def account(self) -> str:
        host = urlsplit(self.url).netloc.rpartition("@")[2]
        if self.secrets[STAND_IN] == NO_KEY:
            return f"the server at {host}, with no key"
        return f"the API key in {self.variable}, at {host}"

    def endpoint(self, max_steps: int | None) -> Endpoint:
        return Endpoint(url=self.url, secrets=self.secrets, max_steps=max_steps)

    def check(self, agent: str) -> None:
        """Gateways may not list their models, so only a refusal or silence is an error."""
        from woodshed.integrations.sandboxes.forwarding import ask

        scheme = "Bearer " if self.header == "Authorization" else ""
        headers = {self.header: scheme + self.secrets[STAND_IN], "anthropic-version": "2023-06-01"}
        with ask(self.url.rstrip("/") + self.listing, headers, None, 20) as reply:
            text = reply.read(2000).decode(errors="replace")
        if reply.status == 401 or "API_KEY_INVALID" in text:
            raise WoodshedError(f"The login of {agent} was turned down. Check {self.variable}.")
        if reply.status == 502:
            raise WoodshedError(f"The model of {agent} cannot be reached: {one_line(text, 200)}")


def first_set(machine: Machine, *names: str) -> tuple[str, str] | None:
    values = ((name, machine.environment.get(name, "").strip()) for name in names)
    return next(((name, value) for name, value in values if value), None)


def anthropic_key(machine: Machine) -> Login | None:
    found = first_set(machine, "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY")
    return found and Login(
        url=machine.environment.get("ANTHROPIC_BASE_URL") or ANTHROPIC_URL,
        secrets={STAND_IN: found[1]},
        variable=found[0],
        listing="/v1/models",
        header="x-api-key" if found[0] == "ANTHROPIC_API_KEY" else "Authorization",
    )


def openai_key(machine: Machine) -> Login | None:
    """A server of the user's own may need no key."""
    url = first_set(machine, "OPENAI_BASE_URL", "OPENAI_API_BASE")
    key = first_set(machine, "OPENAI_API_KEY")
    secrets = {STAND_IN: key[1] if key else NO_KEY}
    login = Login(url=url[1] if url else OPENAI_URL, secrets=secrets, variable="OPENAI_API_KEY")
    return login if url or key else None


def key_for(model: str | None, machine: Machine) -> Login | None:
    """For an agent that speaks to either kind of server."""
    anthropic, openai = anthropic_key(machine), openai_key(machine)
    if model is None:
        return openai or anthropic
    return anthropic or openai if model.startswith(("anthropic", "claude")) else openai


def raise_for_endpoint(endpoint: Endpoint, done: Execution) -> None:
    """If the run ended because of the model's server, and not because of the agent."""
    status, said = endpoint.status or 0, one_line(endpoint.complaint, 300)
    if status in (402, 429) or (status >= 400 and usage_limits.is_limit(said)):
        raise UsageLimitError(f"The model's usage limit was reached: {said}", endpoint.retry_after)
    if status in (401, 403):
        raise WoodshedError(f"The model's server turned down the login ({status}): {said}")
    if status >= 500 or (status >= 400 and not (done.ok and endpoint.steps)):
        raise WoodshedError(f"The model's server answered {status}: {said}")

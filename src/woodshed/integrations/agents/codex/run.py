"""Codex as an agent in practice."""

import json
from functools import cached_property
from typing import Any

from woodshed.core.agents import Assignment, Setting
from woodshed.core.errors import WoodshedError
from woodshed.core.sandboxes import RELAY_URL, Execution
from woodshed.integrations.agents import logins, subscriptions
from woodshed.integrations.agents.client import Client, Launch, records_of
from woodshed.integrations.agents.logins import NO_KEY, STAND_IN, Login
from woodshed.integrations.agents.subscriptions import Subscription
from woodshed.integrations.documents import load_toml

_HOSTS = ("chatgpt.com", "*.chatgpt.com", "auth.openai.com", "api.openai.com")
_STEP = b'{"type":"item.started"'
_RELAY = f'{{name="relay", base_url="{RELAY_URL}", env_key="RELAY_KEY", wire_api="responses"}}'


class Codex(Client):
    name = "codex"
    command = "codex"
    package = "@openai/codex"

    def find_login(self, setting: Setting) -> Login | Subscription:
        config, machine = self._config, self.machine
        provider = config.get("model_providers", {}).get(config.get("model_provider"), {})
        if url := provider.get("base_url"):
            variable = provider.get("env_key", "")
            key = machine.environment.get(variable) or NO_KEY
            return Login(url=url, secrets={STAND_IN: key}, variable=variable or "its provider")
        given = logins.openai_key(machine)
        url = config.get("openai_base_url") or (given.url if given else logins.OPENAI_URL)
        folder = subscriptions.sign_in_folder(setting, self.name)
        elsewhere = url.rstrip("/") != logins.OPENAI_URL
        if (file := folder / "auth.json").is_file() and not elsewhere:
            return Subscription(
                hosts=_HOSTS, file=file, folder=".codex", linked=True, step_sign=_STEP
            )
        if found := logins.first_set(machine, "CODEX_API_KEY", "OPENAI_API_KEY"):
            return Login(url=url, secrets={STAND_IN: found[1]}, variable=found[0])
        if elsewhere:
            raise WoodshedError(
                "Codex has no login for the server that its base URL names. Set CODEX_API_KEY, "
                "or unset that: a subscription is only used with OpenAI."
            )
        way = subscriptions.sign_in_command("CODEX_HOME", folder, "codex login")
        raise WoodshedError(
            f"Codex has no login for practice. With a subscription, run {way}. "
            "Or set CODEX_API_KEY."
        )

    def launch(self, assignment: Assignment | None) -> Launch:
        options = {
            "web_search": '"disabled"',
            "analytics.enabled": "false",
            "features.plugins": "false",
            "features.apps": "false",  # They would hand the agent the user's mail and documents.
        }
        environment = {}
        if isinstance(self.login, Login):
            options |= {"model_provider": '"relay"', "model_providers.relay": _RELAY}
            environment["RELAY_KEY"] = STAND_IN
        chosen = self._config | ({"model": self.model} if self.model else {})
        for name in {"model", "model_reasoning_effort"} & chosen.keys():
            options[name] = json.dumps(str(chosen[name]))
        arguments = ["exec", "--json", "--skip-git-repo-check"]
        arguments.append("--dangerously-bypass-approvals-and-sandbox")
        if assignment:
            options["projects"] = f'{{{json.dumps(assignment.folder)}={{trust_level="trusted"}}}}'
            places = assignment.workspace, assignment.home
            if any((place / ".codex/hooks.json").exists() for place in places):
                arguments.append("--dangerously-bypass-hook-trust")
        arguments += [f"--config={name}={value}" for name, value in options.items()]
        return Launch([*arguments, "-"], environment)

    def trouble(self, done: Execution) -> str | None:
        for last in records_of(done)[-1:]:
            if last["type"].text in ("turn.failed", "error"):
                return last["error"]["message"].text or last["message"].text or "It gave no reason."
        return None

    @cached_property
    def _config(self) -> dict[str, Any]:
        path = self.machine.folder("CODEX_HOME", ".codex") / "config.toml"
        return load_toml(path, dict) if path.exists() else {}

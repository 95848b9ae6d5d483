"""Codex as an agent in practice."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from woodshed.core.agents import Assignment, Setting
from woodshed.core.errors import WoodshedError
from woodshed.core.sandboxes import RELAY_URL
from woodshed.integrations.agents import logins
from woodshed.integrations.agents.client import Client, Launch
from woodshed.integrations.agents.logins import STAND_IN, Login
from woodshed.integrations.documents import load_toml

_CHATGPT_URL = "https://chatgpt.com/backend-api"
_ACCOUNT = "stand-in-account"


class _Tokens(msgspec.Struct):
    access_token: str
    account_id: str | None = None


class _Saved(msgspec.Struct):
    """`auth.json`, which Codex's manual has people copy to headless machines."""

    key: str | None = msgspec.field(name="OPENAI_API_KEY", default=None)
    tokens: _Tokens | None = None


class Codex(Client):
    name = "codex"
    command = "codex"
    package = "@openai/codex"

    def find_login(self, setting: Setting) -> Login:
        config, machine = self._config, self.machine
        provider = config.get("model_providers", {}).get(config.get("model_provider"), {})
        if url := provider.get("base_url"):
            variable = provider.get("env_key", "")
            key = machine.environment.get(variable) or "none"
            return Login(url=url, secrets={STAND_IN: key}, variable=variable or "its provider")
        given = logins.openai_key(machine)
        url = config.get("openai_base_url") or (given.url if given else logins.OPENAI_URL)
        if found := logins.first_set(machine, "CODEX_API_KEY", "OPENAI_API_KEY"):
            return Login(url=url, secrets={STAND_IN: found[1]}, variable=found[0])
        return self._saved_login(setting, url)

    def launch(self, assignment: Assignment | None) -> Launch:
        provider = f'name="relay", base_url="{RELAY_URL}", env_key="RELAY_KEY"'
        if _ACCOUNT in self.login.secrets:
            provider += f', http_headers={{ChatGPT-Account-Id="{_ACCOUNT}"}}'
        options = {
            "model_provider": '"relay"',
            "model_providers.relay": f'{{{provider}, wire_api="responses"}}',
            "web_search": '"disabled"',
            "analytics.enabled": "false",
            "features.plugins": "false",
        }
        chosen = self._config | ({"model": self.model} if self.model else {})
        for name in {"model", "model_reasoning_effort"} & chosen.keys():
            options[name] = json.dumps(str(chosen[name]))
        arguments = ["exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"]
        if assignment:
            options["projects"] = f'{{{json.dumps(assignment.folder)}={{trust_level="trusted"}}}}'
            places = assignment.workspace, assignment.home
            if any((place / ".codex/hooks.json").exists() for place in places):
                arguments.append("--dangerously-bypass-hook-trust")
        arguments += [f"--config={name}={value}" for name, value in options.items()]
        return Launch([*arguments, "-"], {"RELAY_KEY": STAND_IN})

    @property
    def _folder(self) -> Path:
        return self.machine.folder("CODEX_HOME", ".codex")

    @cached_property
    def _config(self) -> dict[str, Any]:
        path = self._folder / "config.toml"
        return load_toml(path, dict) if path.exists() else {}

    def _saved_login(self, setting: Setting, key_url: str) -> Login:
        path = self._folder / "auth.json"
        advice = "Run `codex login`, or set CODEX_API_KEY."
        if not path.is_file():
            raise WoodshedError(f"Codex has no login for practice in {path}. {advice}")
        logins.require_consent(setting, self.name, str(path))
        try:
            saved = msgspec.json.decode(path.read_bytes(), type=_Saved)
        except (OSError, msgspec.DecodeError):
            saved = _Saved()
        if saved.tokens:
            # We never refresh it: that would spend the refresh token, and log the user out.
            account = {_ACCOUNT: saved.tokens.account_id} if saved.tokens.account_id else {}
            url = self._config.get("chatgpt_base_url", _CHATGPT_URL).rstrip("/") + "/codex"
            secrets = {STAND_IN: saved.tokens.access_token, **account}
            return Login(url=url, secrets=secrets, subscription=True)
        if saved.key:
            return Login(url=key_url, secrets={STAND_IN: saved.key}, variable=str(path))
        raise WoodshedError(f"{path} holds no login that can be read. {advice}")

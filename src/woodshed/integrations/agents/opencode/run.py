"""OpenCode as an agent in practice."""

import json

from woodshed.core.agents import Assignment, Setting
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.sandboxes import RELAY_URL
from woodshed.integrations.agents import logins
from woodshed.integrations.agents.client import Client, Launch
from woodshed.integrations.agents.logins import STAND_IN, Login


class OpenCode(Client):
    name = command = "opencode"
    package = "opencode-ai"
    login: Login

    def find_login(self, setting: Setting) -> Login:
        if self.model is None:
            raise UsageError("OpenCode has no default model in practice. Name one with --model.")
        login = logins.key_for(self.model, self.machine)
        if login is None:
            raise WoodshedError(
                "OpenCode has no login for practice. "
                "Set ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENAI_BASE_URL."
            )
        return login

    def launch(self, assignment: Assignment | None) -> Launch:
        anthropic = self.login.variable.startswith("ANTHROPIC")
        model = (self.model or "").removeprefix("anthropic/" if anthropic else "openai/")
        provider: dict[str, object] = {
            "npm": "@ai-sdk/anthropic" if anthropic else "@ai-sdk/openai-compatible",
            "options": {"baseURL": RELAY_URL + "/v1" * anthropic, "apiKey": STAND_IN},
            "models": {model: {}},
        }
        config = {
            "provider": {"relay": provider},
            "model": f"relay/{model}",
            "small_model": f"relay/{model}",
            "autoupdate": False,
            "snapshot": False,
        }
        environment = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "npm_config_offline": "true",
        }
        return Launch(["run", "--auto", "--title=Practice"], environment)

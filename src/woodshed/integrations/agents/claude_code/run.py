"""Claude Code as an agent in practice."""

import contextlib
import json

from woodshed.core.agents import Assignment, Setting
from woodshed.core.errors import WoodshedError
from woodshed.core.sandboxes import RELAY_URL
from woodshed.integrations.agents import logins
from woodshed.integrations.agents.client import Client, Launch
from woodshed.integrations.agents.logins import STAND_IN, Login

_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"


class ClaudeCode(Client):
    name = "claude-code"
    command = "claude"
    package = "@anthropic-ai/claude-code"

    def find_login(self, setting: Setting) -> Login:
        if key := logins.anthropic_key(self.machine):
            return key
        token = logins.first_set(self.machine, _TOKEN)
        if token is None:
            raise WoodshedError(
                "Claude Code has no login for practice. With a subscription, run "
                f"`claude setup-token` and put its token in {_TOKEN}. Or set ANTHROPIC_API_KEY."
            )
        logins.require_consent(setting, self.name, _TOKEN)
        url = self.machine.environment.get("ANTHROPIC_BASE_URL") or logins.ANTHROPIC_URL
        return Login(url=url, secrets={STAND_IN: token[1]}, variable=_TOKEN, subscription=True)

    def launch(self, assignment: Assignment | None) -> Launch:
        arguments = ["--print", "--dangerously-skip-permissions"]
        arguments.append("--disallowedTools=WebSearch,WebFetch")
        if model := self.model or self._usual_model():
            arguments.append(f"--model={model}")
        environment = {
            "ANTHROPIC_BASE_URL": RELAY_URL,
            self.login.variable: STAND_IN,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "IS_SANDBOX": "1",  # Or it will not skip permissions as root.
        }
        return Launch(arguments, environment)

    def _usual_model(self) -> str | None:
        model = self.machine.environment.get("ANTHROPIC_MODEL")
        settings = self.machine.folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
        with contextlib.suppress(OSError, ValueError, AttributeError):
            model = model or json.loads(settings.read_bytes()).get("model")
        return model if isinstance(model, str) else None

"""Claude Code as an agent in practice."""

import contextlib
import json
import sys

from woodshed.core.agents import Assignment, Setting
from woodshed.core.errors import WoodshedError
from woodshed.core.sandboxes import RELAY_URL, Execution
from woodshed.integrations.agents import logins, subscriptions
from woodshed.integrations.agents.client import Client, Launch, records_of
from woodshed.integrations.agents.logins import STAND_IN, Login
from woodshed.integrations.agents.subscriptions import Subscription

_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"
_HOSTS = ("api.anthropic.com", "claude.ai", "platform.claude.com")


class ClaudeCode(Client):
    name = "claude-code"
    command = "claude"
    package = "@anthropic-ai/claude-code"

    def find_login(self, setting: Setting) -> Login | Subscription:
        given, folder = self.machine.environment, subscriptions.sign_in_folder(setting, self.name)
        server = given.get("ANTHROPIC_BASE_URL", "").rstrip("/")
        elsewhere, file = server not in ("", logins.ANTHROPIC_URL), folder / ".credentials.json"
        if file.is_file() and not elsewhere:
            return Subscription(hosts=_HOSTS, file=file, folder=".claude")
        if key := logins.anthropic_key(self.machine):
            return key
        if elsewhere:
            raise WoodshedError(
                "Claude Code has no login for the server in ANTHROPIC_BASE_URL. Set "
                "ANTHROPIC_API_KEY, or unset that: a subscription is only used with Anthropic."
            )
        if given.get(_TOKEN):
            subscriptions.require_consent(setting, self.name, _TOKEN)
            return Subscription(hosts=_HOSTS, variables={_TOKEN: given[_TOKEN]})
        way = subscriptions.sign_in_command("CLAUDE_CONFIG_DIR", folder, "claude auth login")
        if sys.platform == "darwin":  # There a sign-in goes into the Keychain.
            way = f"`claude setup-token` and put its token in {_TOKEN}"
        raise WoodshedError(
            f"Claude Code has no login for practice. With a subscription, run {way}. "
            "Or set ANTHROPIC_API_KEY."
        )

    def launch(self, assignment: Assignment | None) -> Launch:
        arguments = ["--print", "--dangerously-skip-permissions"]
        arguments += ["--disallowedTools=WebSearch,WebFetch", "--output-format=stream-json"]
        arguments.append("--verbose")
        if model := self.model or self._usual_model():
            arguments.append(f"--model={model}")
        environment = {
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "IS_SANDBOX": "1",  # Or it will not skip permissions as root.
        }
        if isinstance(self.login, Login):
            environment |= {"ANTHROPIC_BASE_URL": RELAY_URL, self.login.variable: STAND_IN}
            return Launch(arguments, environment)
        if steps := assignment.max_steps if assignment else 1:
            arguments.append(f"--max-turns={steps}")
        # The account's connectors would hand the agent the user's mail and documents.
        environment |= {"ENABLE_CLAUDEAI_MCP_SERVERS": "false", "CLAUDE_CODE_MAX_RETRIES": "3"}
        return Launch(arguments, environment)

    def trouble(self, done: Execution) -> str | None:
        records = records_of(done)
        if not records or self.ran_out_of_steps(done):
            return None
        last = records[-1]
        if last["subtype"].text == "api_retry":
            return f"{last['error_status'].shown} {last['error'].shown}"
        if not (last["type"].text == "result" and last["is_error"]):
            return None
        limits = (each["rate_limit_info"] for each in records)
        reached = [each.shown for each in limits if each["status"].text == "rejected"][-1:]
        said = last["result"].text or last["errors"].shown or last["subtype"].text
        return " ".join([said, *(f"(usage limit {each})" for each in reached)])

    def ran_out_of_steps(self, done: Execution) -> bool:
        return any(each["subtype"].text == "error_max_turns" for each in records_of(done)[-1:])

    def _usual_model(self) -> str | None:
        model = self.machine.environment.get("ANTHROPIC_MODEL")
        settings = self.machine.folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
        with contextlib.suppress(OSError, ValueError, AttributeError):
            model = model or json.loads(settings.read_bytes()).get("model")
        return model if isinstance(model, str) else None

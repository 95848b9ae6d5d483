"""Gemini CLI as an agent in practice."""

from woodshed.core.agents import Assignment, Setting
from woodshed.core.errors import WoodshedError
from woodshed.core.placements import JsonEntry
from woodshed.core.sandboxes import RELAY_URL
from woodshed.integrations.agents import logins
from woodshed.integrations.agents.client import Client, Launch
from woodshed.integrations.agents.logins import STAND_IN, Login
from woodshed.integrations.files import place

_URL = "https://generativelanguage.googleapis.com"
_SETTINGS = {
    ("security", "auth", "selectedType"): '"gemini-api-key"',
    ("tools", "exclude"): '["google_web_search", "web_fetch"]',
    ("privacy", "usageStatisticsEnabled"): "false",
    ("general", "enableAutoUpdate"): "false",
    ("general", "enableAutoUpdateNotification"): "false",
}


class Gemini(Client):
    name = command = "gemini"
    package = "@google/gemini-cli"

    def find_login(self, setting: Setting) -> Login:
        key = logins.first_set(self.machine, "GEMINI_API_KEY")
        if key is None:
            raise WoodshedError("Gemini CLI has no login for practice. Set GEMINI_API_KEY.")
        return Login(
            url=self.machine.environment.get("GOOGLE_GEMINI_BASE_URL") or _URL,
            secrets={STAND_IN: key[1]},
            variable=key[0],
            listing="/v1beta/models",
            header="x-goog-api-key",
        )

    def launch(self, assignment: Assignment | None) -> Launch:
        if assignment:
            path = str(assignment.home / ".gemini/settings.json")
            place(JsonEntry(path=path, keys=keys, value=value) for keys, value in _SETTINGS.items())
        arguments = ["--yolo", "--skip-trust"]
        if model := self.model or self.machine.environment.get("GEMINI_MODEL"):
            arguments.append(f"--model={model}")
        environment = {
            "GEMINI_API_KEY": STAND_IN,
            "GOOGLE_GEMINI_BASE_URL": RELAY_URL,
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        return Launch(arguments, environment)

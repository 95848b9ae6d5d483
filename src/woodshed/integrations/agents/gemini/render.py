"""Gives components to Gemini CLI."""

import json
import re
from pathlib import Path

from woodshed.core.components import Lesson
from woodshed.core.needs import Hook, McpServer, Moment, SlashCommand
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.gemini.read import NAME, config_folder
from woodshed.integrations.agents.instructions import first_file, lesson_line
from woodshed.integrations.agents.layout import Layout, hook_entries, json_entry, own_file
from woodshed.integrations.documents import read_text

# The settings may have comments, so they are searched and not parsed.
_SETTING = re.compile(
    r'^[^/\n]*"(?:fileName|contextFileName)"\s*:\s*("[^"]*"|\[[^\]]*\])', re.MULTILINE
)
# A cloned repository's settings cannot aim a lesson at anything but a Markdown file in its root.
_FILE_NAME = re.compile(r'"([\w. -]+\.md)"')
_IMPORTS_AGENTS = re.compile(r"(?<!\S)@(?:\./)?AGENTS\.md(?![\w/])")
_EVENTS: dict[Moment, dict[str, str | None]] = {
    Moment.PROMPT: {"BeforeAgent": None},
    Moment.BEFORE_SHELL: {"BeforeTool": "run_shell_command"},
    Moment.PERMISSION: {"Notification": None},
    Moment.AFTER_TOOL: {"AfterTool": None},
    Moment.AFTER_SHELL: {"AfterTool": "run_shell_command"},
    Moment.AFTER_WORK: {"AfterTool": "run_shell_command|write_file|replace"},
    Moment.STOP: {"AfterAgent": None},
}
_HOOK_MILLISECONDS = 10_000


class GeminiRenderer(Layout):
    name = NAME

    def instruction_files(self, site: Site) -> list[Path]:
        return [path for path in _files(site) if path.is_file()]

    def folder(self, site: Site) -> Path:
        return site.root / ".gemini" if site.root else config_folder(site.machine)

    def settings_file(self, site: Site) -> Path:
        return self.folder(site) / "settings.json"

    def lesson(self, lesson: Lesson, site: Site) -> list[Placement]:
        """Nobody wants a new GEMINI.md in a repository where Gemini CLI never runs."""
        if not self.is_used(site) and not self.instruction_files(site):
            return []
        files = _files(site)
        shared = [path for path in files if path.name == "AGENTS.md"]
        return [lesson_line(lesson, first_file(*shared or files), site)]

    def hook(self, hook: Hook, site: Site) -> list[Placement]:
        path, arguments = self.settings_file(site), f"{hook.job} {self.name}"
        return hook_entries(path, _EVENTS[hook.moment], arguments, site, _HOOK_MILLISECONDS)

    def slash_command(self, command: SlashCommand, site: Site) -> list[Placement]:
        fields = {"description": command.description, "prompt": command.prompt}
        lines = (
            f"{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in fields.items()
        )
        return [own_file(self.folder(site) / f"commands/{command.name}.toml", "".join(lines), site)]

    def mcp_server(self, server: McpServer, site: Site) -> list[Placement]:
        value = {"command": server.command[0], "args": server.command[1:]}
        return [json_entry(self.settings_file(site), ("mcpServers", server.name), value, site)]


def _files(site: Site) -> list[Path]:
    own = config_folder(site.machine)
    settings = [site.root / ".gemini", own] if site.root else [own]
    names = next(filter(None, map(_named_files, settings)), ["GEMINI.md"])
    files = [(site.root or own) / name for name in names]
    texts = (read_text(path) for path in files if path.is_file())
    if site.root and any(map(_IMPORTS_AGENTS.search, texts)):
        files.append(site.root / "AGENTS.md")
    return files


def _named_files(folder: Path) -> list[str]:
    try:
        setting = _SETTING.search((folder / "settings.json").read_text("utf-8-sig", "replace"))
    except OSError:
        return []
    return _FILE_NAME.findall(setting[1]) if setting else []

"""Gives components to OpenCode. It has no hooks, only JavaScript plugins, so it takes no guard."""

import json
from pathlib import Path

from woodshed.core.components import Lesson
from woodshed.core.needs import McpServer, SlashCommand
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import first_file, lesson_line
from woodshed.integrations.agents.layout import Layout, json_entry, own_file
from woodshed.integrations.agents.opencode.database import is_version_2


class OpenCodeRenderer(Layout):
    name = "opencode"

    def instruction_files(self, site: Site) -> list[Path]:
        path = self._instructions(site)
        return [path] if path.is_file() else []

    def folder(self, site: Site) -> Path:
        if site.root:
            return site.root / ".opencode"
        return site.machine.folder("XDG_CONFIG_HOME", ".config") / self.name

    def settings_file(self, site: Site) -> Path:
        folder = site.root or self.folder(site)
        return first_file(folder / "opencode.json", folder / "opencode.jsonc")

    def lesson(self, lesson: Lesson, site: Site) -> list[Placement]:
        return [lesson_line(lesson, self._instructions(site), site)] if self.is_used(site) else []

    def slash_command(self, command: SlashCommand, site: Site) -> list[Placement]:
        text = f"---\ndescription: {json.dumps(command.description)}\n---\n\n{command.prompt}\n"
        return [own_file(self.folder(site) / f"commands/{command.name}.md", text, site)]

    def mcp_server(self, server: McpServer, site: Site) -> list[Placement]:
        value = {"type": "local", "command": server.command}
        return [json_entry(self.settings_file(site), ("mcp", server.name), value, site)]

    def _instructions(self, site: Site) -> Path:
        if is_version_2(site.machine):  # It no longer falls back on CLAUDE.md.
            return (site.root or self.folder(site)) / "AGENTS.md"
        if site.root:
            return first_file(site.root / "AGENTS.md", site.root / "CLAUDE.md")
        return first_file(self.folder(site) / "AGENTS.md", site.machine.home / ".claude/CLAUDE.md")

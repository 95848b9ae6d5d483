"""Gives components to OpenCode. It has no hooks, only JavaScript plugins, so it takes no guard."""

import json
from pathlib import Path

from woodshed.core.needs import McpServer, SlashCommand
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import first_file
from woodshed.integrations.agents.layout import OneFileLayout, json_entry, own_file
from woodshed.integrations.agents.opencode.database import is_version_2


class OpenCodeRenderer(OneFileLayout):
    name = "opencode"

    def folder(self, site: Site) -> Path:
        if site.root:
            return site.root / ".opencode"
        return site.machine.folder("XDG_CONFIG_HOME", ".config") / self.name

    def settings_file(self, site: Site) -> Path:
        folder = site.root or self.folder(site)
        return first_file(folder / "opencode.json", folder / "opencode.jsonc")

    def slash_command(self, command: SlashCommand, site: Site) -> list[Placement]:
        text = f"---\ndescription: {json.dumps(command.description)}\n---\n\n{command.prompt}\n"
        return [own_file(self.folder(site) / f"commands/{command.name}.md", text, site)]

    def mcp_server(self, server: McpServer, site: Site) -> list[Placement]:
        value = {"type": "local", "command": server.command}
        return [json_entry(self.settings_file(site), ("mcp", server.name), value, site)]

    def instruction_file(self, site: Site) -> Path:
        if is_version_2(site.machine):  # It no longer falls back on CLAUDE.md.
            return (site.root or self.folder(site)) / "AGENTS.md"
        if site.root:
            return first_file(site.root / "AGENTS.md", site.root / "CLAUDE.md")
        return first_file(self.folder(site) / "AGENTS.md", site.machine.home / ".claude/CLAUDE.md")

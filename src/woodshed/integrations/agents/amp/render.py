"""Gives components to Amp. It has no hooks, only JavaScript plugins, so it takes no guard."""

from pathlib import Path

from woodshed.core.needs import McpServer
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import first_file
from woodshed.integrations.agents.layout import OneFileLayout, json_entry


class AmpRenderer(OneFileLayout):
    name = "amp"

    def folder(self, site: Site) -> Path:
        if site.root:
            return site.root / ".amp"
        return site.machine.folder("XDG_CONFIG_HOME", ".config") / self.name

    def skills_folder(self, site: Site) -> Path:
        return (
            site.root / ".agents/skills"
            if site.root
            else self.folder(site).parent / "agents/skills"
        )

    def settings_file(self, site: Site) -> Path:
        return self.folder(site) / "settings.json"

    def mcp_server(self, server: McpServer, site: Site) -> list[Placement]:
        value = {"command": server.command[0], "args": server.command[1:]}
        return [json_entry(self.settings_file(site), ("amp.mcpServers", server.name), value, site)]

    def instruction_file(self, site: Site) -> Path:
        if not site.root:
            return self.folder(site) / "AGENTS.md"
        return first_file(site.root / "AGENTS.md", site.root / "AGENT.md", site.root / "CLAUDE.md")

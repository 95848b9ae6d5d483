"""Gives lessons, skills and tools to Cursor. Its personal rules are in no file."""

from pathlib import Path

from woodshed.core.components import Lesson
from woodshed.core.needs import McpServer
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import first_file, lesson_line
from woodshed.integrations.agents.layout import Layout, json_entry


class CursorRenderer(Layout):
    name = "cursor"

    def instruction_files(self, site: Site) -> list[Path]:
        names = ("AGENTS.md", "CLAUDE.md", ".cursorrules")
        return [site.root / name for name in names if site.root and (site.root / name).is_file()]

    def folder(self, site: Site) -> Path:
        return (site.root or site.machine.home) / ".cursor"

    def lesson(self, lesson: Lesson, site: Site) -> list[Placement]:
        if not site.root or not self.is_used(site):
            return []
        return [
            lesson_line(lesson, first_file(site.root / "AGENTS.md", site.root / "CLAUDE.md"), site)
        ]

    def mcp_server(self, server: McpServer, site: Site) -> list[Placement]:
        value = {"command": server.command[0], "args": server.command[1:]}
        return [
            json_entry(self.folder(site) / "mcp.json", ("mcpServers", server.name), value, site)
        ]

"""Gives components to pi. It has no hooks, only TypeScript extensions, so it takes no guard."""

from pathlib import Path

from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import first_file
from woodshed.integrations.agents.layout import OneFileLayout


class PiRenderer(OneFileLayout):
    name = "pi"

    def folder(self, site: Site) -> Path:
        if site.root:
            return site.root / ".pi"
        return site.machine.folder("PI_CODING_AGENT_DIR", ".pi/agent")

    def instruction_file(self, site: Site) -> Path:
        folder = site.root or self.folder(site)
        if (override := folder / "AGENTS.override.md").is_file():
            return override
        return first_file(folder / "AGENTS.md", folder / "CLAUDE.md")

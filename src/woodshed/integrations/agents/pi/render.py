"""Gives components to pi. It has no hooks, only TypeScript extensions, so it takes no guard."""

from pathlib import Path

from woodshed.core.components import Lesson
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import first_file, lesson_line
from woodshed.integrations.agents.layout import Layout


class PiRenderer(Layout):
    name = "pi"

    def instruction_files(self, site: Site) -> list[Path]:
        path = self._instructions(site)
        return [path] if path.is_file() else []

    def folder(self, site: Site) -> Path:
        if site.root:
            return site.root / ".pi"
        return site.machine.folder("PI_CODING_AGENT_DIR", ".pi/agent")

    def lesson(self, lesson: Lesson, site: Site) -> list[Placement]:
        return [lesson_line(lesson, self._instructions(site), site)] if self.is_used(site) else []

    def _instructions(self, site: Site) -> Path:
        folder = site.root or self.folder(site)
        if (override := folder / "AGENTS.override.md").is_file():
            return override
        return first_file(folder / "AGENTS.md", folder / "CLAUDE.md")

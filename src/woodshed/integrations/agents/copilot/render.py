"""Gives lessons and skills to GitHub Copilot CLI."""

from pathlib import Path

from woodshed.core.components import Lesson
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import first_file, lesson_line
from woodshed.integrations.agents.layout import Layout

_IN_REPOSITORY = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")


class CopilotRenderer(Layout):
    name = "copilot"

    def instruction_files(self, site: Site) -> list[Path]:
        return [path for path in self._instructions(site) if path.is_file()]

    def folder(self, site: Site) -> Path:
        if site.root:
            return site.root / ".github/copilot"
        return site.machine.folder("COPILOT_HOME", ".copilot")

    def lesson(self, lesson: Lesson, site: Site) -> list[Placement]:
        """It reads all of its files, so one that other clients get the lesson in will do."""
        path = first_file(*self._instructions(site)[:2])
        return [lesson_line(lesson, path, site)] if self.is_used(site) else []

    def _instructions(self, site: Site) -> list[Path]:
        if site.root:
            return [site.root / name for name in _IN_REPOSITORY]
        return [self.folder(site) / "copilot-instructions.md"]

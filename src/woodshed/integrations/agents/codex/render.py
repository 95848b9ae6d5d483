"""Gives components to Codex."""

from pathlib import Path

from woodshed.core.components import Component, Lesson
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import lesson_line


class CodexRenderer:
    name = "codex"

    def instruction_files(self, site: Site) -> list[Path]:
        return [path for path in _files(site) if path.is_file()][:1]

    def render(self, component: Component, site: Site) -> list[Placement]:
        present = site.root or self.name in site.in_use or config_folder(site).is_dir()
        if not isinstance(component, Lesson) or not present:
            return []
        override, shared = _files(site)
        hidden = override.is_file() and override.stat().st_size > 0
        return [lesson_line(component, override if hidden else shared, site)]


def config_folder(site: Site) -> Path:
    return site.machine.folder("CODEX_HOME", ".codex")


def _files(site: Site) -> tuple[Path, Path]:
    folder = site.root or config_folder(site)
    return folder / "AGENTS.override.md", folder / "AGENTS.md"

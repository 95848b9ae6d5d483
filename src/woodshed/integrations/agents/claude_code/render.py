"""Gives components to Claude Code."""

import re
from pathlib import Path

from woodshed.core.components import Component, Lesson
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import lesson_line

_MEMORY_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORTS_AGENTS = re.compile(rb"(?<!\S)@(?:\.\.?/)?AGENTS\.md(?![\w/])")


class ClaudeCodeRenderer:
    name = "claude-code"

    def instruction_files(self, site: Site) -> list[Path]:
        folder = site.root / ".claude" if site.root else config_folder(site)
        files = [folder / "CLAUDE.md", *sorted(folder.glob("rules/*.md"))]
        if site.root:
            files += [site.root / "CLAUDE.md", site.root / "CLAUDE.local.md"]
            files.append(_project_file(site.root, site))
        return [path for path in dict.fromkeys(files) if path.is_file()]

    def render(self, component: Component, site: Site) -> list[Placement]:
        if not isinstance(component, Lesson):
            return []
        if site.root:
            return [lesson_line(component, _project_file(site.root, site), site)]
        if self.name in site.in_use or config_folder(site).is_dir():
            return [lesson_line(component, config_folder(site) / "CLAUDE.md", site)]
        return []


def config_folder(site: Site) -> Path:
    return site.machine.folder("CLAUDE_CONFIG_DIR", ".claude")


def _project_file(root: Path, site: Site) -> Path:
    """Any CLAUDE.md, here or above, hides AGENTS.md. So we never create one."""
    for path in (root / "CLAUDE.md", root / ".claude/CLAUDE.md"):
        if path.is_file():
            imports = _IMPORTS_AGENTS.search(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
            return root / "AGENTS.md" if imports else path
    own = {config_folder(site) / "CLAUDE.md", site.machine.home / ".claude/CLAUDE.md"}
    hiding = (folder / name for folder in (root, *root.parents) for name in _MEMORY_FILES)
    if any(path.is_file() and path not in own for path in hiding):
        return root / ".claude/rules/woodshed.md"
    return root / "AGENTS.md"

"""Gives components to Claude Code."""

import json
import re
import shlex
from pathlib import Path

from woodshed.core.components import Lesson
from woodshed.core.needs import AllowedCommand, CommandRule, Hook, McpServer, Moment, SlashCommand
from woodshed.core.placements import Placement
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import lesson_line, named_by
from woodshed.integrations.agents.layout import Layout, hook_entries, json_entry, own_file
from woodshed.integrations.documents import read_text

_MEMORY_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORTS_AGENTS = re.compile(r"(?<!\S)@(?:\.\.?/)?AGENTS\.md(?![\w/])")
_EVENTS: dict[Moment, dict[str, str | None]] = {
    Moment.PROMPT: {"UserPromptSubmit": None},
    Moment.BEFORE_SHELL: {"PreToolUse": "Bash|PowerShell"},
    Moment.PERMISSION: {"PermissionRequest": None},
    Moment.AFTER_TOOL: {"PostToolUse": None, "PostToolUseFailure": None},
    Moment.AFTER_SHELL: {"PostToolUse": "Bash|PowerShell", "PostToolUseFailure": "Bash|PowerShell"},
    Moment.AFTER_WORK: {
        "PostToolUse": "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
        "PostToolUseFailure": "Bash|PowerShell",
    },
    Moment.STOP: {"Stop": None},
}


class ClaudeCodeRenderer(Layout):
    name = "claude-code"

    def instruction_files(self, site: Site) -> list[Path]:
        folder = self.folder(site)
        files = [folder / "CLAUDE.md", *sorted(folder.glob("rules/*.md"))]
        if site.root:
            files += [site.root / "CLAUDE.md", site.root / "CLAUDE.local.md"]
            files.append(_project_file(site.root, site))
        return [path for path in dict.fromkeys(files) if path.is_file()]

    def folder(self, site: Site) -> Path:
        return site.root / ".claude" if site.root else config_folder(site)

    def skills_folder(self, site: Site) -> Path:
        return self.folder(site) / "skills"

    def settings_file(self, site: Site) -> Path:
        return self.folder(site) / "settings.json"

    def lesson(self, lesson: Lesson, site: Site) -> list[Placement]:
        path = _project_file(site.root, site) if site.root else config_folder(site) / "CLAUDE.md"
        return [lesson_line(lesson, path, site)]

    def slash_command(self, command: SlashCommand, site: Site) -> list[Placement]:
        text = f"---\ndescription: {json.dumps(command.description)}\n---\n\n{command.prompt}\n"
        return [own_file(self.folder(site) / f"commands/{command.name}.md", text, site)]

    def hook(self, hook: Hook, site: Site) -> list[Placement]:
        events = _EVENTS[hook.moment]
        return hook_entries(self.settings_file(site), events, f"{hook.job} {self.name}", site)

    def command_rule(self, rule: CommandRule, site: Site) -> list[Placement]:
        keys = ("permissions", "allow" if rule.allow else "deny")
        value = f"Bash({shlex.join(rule.words)}:*)"
        return [json_entry(self.settings_file(site), keys, value, site, in_list=True)]

    def allowed_command(self, command: AllowedCommand, site: Site) -> list[Placement]:
        path = self.folder(site) / ("settings.local.json" if site.root else "settings.json")
        value = f"Bash({command.line})"
        return [json_entry(path, ("permissions", "allow"), value, site, in_list=True)]

    def mcp_server(self, server: McpServer, site: Site) -> list[Placement]:
        own = site.machine.folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
        value = {"type": "stdio", "command": server.command[0], "args": server.command[1:]}
        path = site.root / ".mcp.json" if site.root else own
        return [json_entry(path, ("mcpServers", server.name), value, site)]


def config_folder(site: Site) -> Path:
    return site.machine.folder("CLAUDE_CONFIG_DIR", ".claude")


def _project_file(root: Path, site: Site) -> Path:
    """Any CLAUDE.md, here or above, hides AGENTS.md. So we never create one."""
    for path in (root / "CLAUDE.md", root / ".claude/CLAUDE.md"):
        if path.is_file() and not named_by(path):
            imports = _IMPORTS_AGENTS.search(read_text(path))
            return root / "AGENTS.md" if imports else path
    own = {config_folder(site) / "CLAUDE.md", site.machine.home / ".claude/CLAUDE.md"}
    hiding = (folder / name for folder in (root, *root.parents) for name in _MEMORY_FILES)
    if any(path.is_file() and path not in own for path in hiding):
        return root / ".claude/rules/woodshed.md"
    return root / "AGENTS.md"

"""Gives components to Codex."""

import json
import re
import tomllib
from pathlib import Path

from woodshed.core.components import Lesson
from woodshed.core.needs import CommandRule, Hook, McpServer, Moment, SlashCommand
from woodshed.core.placements import Placement, TomlTable
from woodshed.core.records import fingerprint
from woodshed.core.renderers import Site
from woodshed.integrations.agents.amp.render import AmpRenderer
from woodshed.integrations.agents.instructions import first_file, lesson_line, resolve
from woodshed.integrations.agents.layout import Layout, hook_entries, own_file
from woodshed.integrations.agents.opencode.render import OpenCodeRenderer
from woodshed.integrations.agents.pi.render import PiRenderer

_EVENTS: dict[Moment, dict[str, str | None]] = {
    Moment.PROMPT: {"UserPromptSubmit": None},
    Moment.BEFORE_SHELL: {"PreToolUse": "Bash"},
    Moment.PERMISSION: {"PermissionRequest": None},
    Moment.AFTER_TOOL: {"PostToolUse": None},
    Moment.AFTER_SHELL: {"PostToolUse": "Bash"},
    Moment.AFTER_WORK: {"PostToolUse": "Bash|apply_patch"},
    Moment.STOP: {"Stop": None},
}


class CodexRenderer(Layout):
    name = "codex"

    def instruction_files(self, site: Site) -> list[Path]:
        return [path for path in _files(site) if path.is_file()][:1]

    def folder(self, site: Site) -> Path:
        return site.root / ".codex" if site.root else config_folder(site)

    def lesson(self, lesson: Lesson, site: Site) -> list[Placement]:
        override, shared = _files(site)
        hidden = override.is_file() and override.stat().st_size > 0
        if not hidden and not self.is_used(site) and _would_hide_instructions(shared, site):
            return []
        return [lesson_line(lesson, override if hidden else shared, site)]

    def slash_command(self, command: SlashCommand, site: Site) -> list[Placement]:
        """Codex has none of a project's own. It calls a skill with `$name`."""
        header = f"name: {command.name}\ndescription: {_literal(command.description)}"
        path = self.skills_folder(site) / command.name / "SKILL.md"
        return [own_file(path, f"---\n{header}\n---\n\n{command.prompt}\n", site)]

    def hook(self, hook: Hook, site: Site) -> list[Placement]:
        path = self.folder(site) / "hooks.json"
        return hook_entries(path, _EVENTS[hook.moment], f"{hook.job} {self.name}", site)

    def command_rule(self, rule: CommandRule, site: Site) -> list[Placement]:
        decision = "allow" if rule.allow else "forbidden"
        text = f'prefix_rule(pattern = {_literal(rule.words)}, decision = "{decision}")\n'
        path = self.folder(site) / f"rules/woodshed-{fingerprint(text)}.rules"
        return [own_file(path, text, site)]

    def mcp_server(self, server: McpServer, site: Site) -> list[Placement]:
        path = resolve(self.folder(site) / "config.toml", site)
        body = f"command = {_literal(server.command[0])}\nargs = {_literal(server.command[1:])}"
        return [TomlTable(path=str(path), name=f"mcp_servers.{_literal(server.name)}", body=body)]


def _would_hide_instructions(shared: Path, site: Site) -> bool:
    """OpenCode, Amp and pi read the user's CLAUDE.md only while there is no AGENTS.md."""
    readers = any(each().is_used(site) for each in (OpenCodeRenderer, AmpRenderer, PiRenderer))
    return readers and not shared.exists() and shared.with_name("CLAUDE.md").is_file()


def _literal(value: str | tuple[str, ...]) -> str:
    """TOML and Starlark both read JSON's strings and lists."""
    return json.dumps(value, ensure_ascii=False)


def config_folder(site: Site) -> Path:
    return site.machine.folder("CODEX_HOME", ".codex")


def _files(site: Site) -> tuple[Path, Path]:
    folder = site.root or config_folder(site)
    fallbacks = [folder / name for name in _fallback_names(site)]
    return folder / "AGENTS.override.md", first_file(folder / "AGENTS.md", *fallbacks)


def _fallback_names(site: Site) -> list[str]:
    """What Codex is set to read where there is no AGENTS.md. Only Markdown files in the root."""
    for folder in (site.root / ".codex", config_folder(site)) if site.root else ():
        try:
            settings = tomllib.loads((folder / "config.toml").read_text("utf-8-sig"))
        except (OSError, ValueError):
            continue
        if isinstance(names := settings.get("project_doc_fallback_filenames"), list):
            return [name for name in map(str, names) if re.fullmatch(r"[\w. -]+\.md", name)]
    return []

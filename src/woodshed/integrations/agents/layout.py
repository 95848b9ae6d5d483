"""The base of the clients' renderers. A subclass says where its client keeps each thing."""

import json
import os
import shlex
import sysconfig
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from woodshed.core.components import Lesson
from woodshed.core.errors import WoodshedError
from woodshed.core.needs import (
    AllowedCommand,
    ChangedLines,
    CommandRule,
    DataFile,
    Hook,
    McpServer,
    Need,
    Option,
    Skill,
    SlashCommand,
)
from woodshed.core.placements import JsonEntry, OwnFile, Placement, Rewrite
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instructions import lesson_line, resolve

# Where the data folder can be, on any machine. Its `bin` holds a link to that machine's hook.
_LINK_FOLDERS = (
    "$WOODSHED_HOME/bin:$XDG_DATA_HOME/woodshed/bin:$HOME/.local/share/woodshed/bin:"
    "$HOME/Library/Application Support/woodshed/bin"
)


class Layout(ABC):
    """What a subclass does not override, its client cannot take."""

    name: str

    @abstractmethod
    def folder(self, site: Site) -> Path:
        """The client's own folder: in the repository, or without one in the home."""

    @abstractmethod
    def instruction_files(self, site: Site) -> list[Path]: ...

    @abstractmethod
    def lesson(self, lesson: Lesson, site: Site) -> list[Placement]: ...

    def skills_folder(self, site: Site) -> Path:
        return (site.root or site.machine.home) / ".agents/skills"

    def settings_file(self, site: Site) -> Path | None:
        return None

    def hook(self, hook: Hook, site: Site) -> list[Placement]:
        return []

    def command_rule(self, rule: CommandRule, site: Site) -> list[Placement]:
        return []

    def allowed_command(self, command: AllowedCommand, site: Site) -> list[Placement]:
        return []

    def mcp_server(self, server: McpServer, site: Site) -> list[Placement]:
        return []

    def slash_command(self, command: SlashCommand, site: Site) -> list[Placement]:
        return []

    def is_used(self, site: Site) -> bool:
        folders = self.folder(site), self.folder(Site(machine=site.machine, root=None))
        return self.name in site.in_use or any(folder.is_dir() for folder in folders)

    def render(self, need: Lesson | Need, site: Site) -> list[Placement]:
        """Lessons and data serve whoever clones the repository; the rest, the clients in use."""
        if isinstance(need, DataFile):
            folder = (site.root or site.machine.home) / ".woodshed"
            return [own_file(_within(folder, need.name), need.text, site)]
        if isinstance(need, ChangedLines):
            return [Rewrite(path=str(_markdown_file(need.path, site)), old=need.old, new=need.new)]
        if isinstance(need, Lesson) and need.file and site.root:
            return [lesson_line(need, _markdown_file(need.file, site), site)]
        if isinstance(need, Lesson):
            return self.lesson(need, site) if site.root or self.is_used(site) else []
        if not self.is_used(site):
            return []
        match need:
            case Skill():
                folder = _within(self.skills_folder(site), need.name)
                return [own_file(_within(folder, n), text, site) for n, text in need.files.items()]
            case Option():
                path = self.settings_file(site)
                if path is None or need.client != self.name:
                    return []
                return [json_entry(path, need.keys, need.value, site, in_list=need.in_list)]
            case Hook():
                return self.hook(need, site)
            case CommandRule():
                return self.command_rule(need, site)
            case AllowedCommand():
                return self.allowed_command(need, site)
            case McpServer():
                return self.mcp_server(need, site)
            case SlashCommand():
                return self.slash_command(need, site)


class OneFileLayout(Layout):
    """For a client that reads its instructions from one file."""

    @abstractmethod
    def instruction_file(self, site: Site) -> Path:
        """The file that it reads, or the one to create where there is none."""

    def instruction_files(self, site: Site) -> list[Path]:
        path = self.instruction_file(site)
        return [path] if path.is_file() else []

    def lesson(self, lesson: Lesson, site: Site) -> list[Placement]:
        if not self.is_used(site):
            return []
        return [lesson_line(lesson, self.instruction_file(site), site)]


def own_file(path: Path, text: str, site: Site) -> OwnFile:
    return OwnFile(path=str(resolve(path, site)), text=text)


def json_entry(
    path: Path, keys: tuple[str, ...], value: Any, site: Site, *, in_list: bool = False
) -> JsonEntry:
    text = json.dumps(value, ensure_ascii=False)
    return JsonEntry(path=str(resolve(path, site)), keys=keys, value=text, in_list=in_list)


def hook_entries(
    path: Path, events: Mapping[str, str | None], arguments: str, site: Site, timeout: int = 10
) -> list[Placement]:
    """In the shape that Claude Code, Codex and Gemini share. `events` maps names to matchers."""
    call = {"type": "command", "command": hook_command(arguments, site), "timeout": timeout}
    return [
        json_entry(
            path,
            ("hooks", event),
            ({"matcher": matcher} if matcher else {}) | {"hooks": [call]},
            site,
            in_list=True,
        )
        for event, matcher in events.items()
    ]


def hook_command(arguments: str, site: Site) -> str:
    """Clients may not have our PATH, and a teammate may not have Woodshed: then it does nothing."""
    if site.hook_command:
        return f"{site.hook_command} {arguments}"
    if os.name == "nt":
        return f"woodshed-hook {arguments}"
    scripts, home = Path(sysconfig.get_path("scripts")), site.machine.home
    folder = shlex.quote(str(scripts))
    if site.root:  # It may be committed, so it is the same on every machine.
        folder = f'"{_LINK_FOLDERS}"'
    elif scripts.is_relative_to(home):
        folder = '"$HOME"/' + shlex.quote(str(scripts.relative_to(home)))
    return (
        f'PATH="$PATH":{folder}; command -v woodshed-hook >/dev/null || exit 0; '
        f"exec woodshed-hook {arguments}"
    )


def _markdown_file(name: str, site: Site) -> Path:
    path = resolve(_within(site.root or site.machine.home, name), site)
    if path.suffix.lower() not in (".md", ".mdc"):
        raise WoodshedError(f"{path} is no Markdown file, so a fix cannot change it.")
    return path


def link_hook(data: Path) -> None:
    """Lets a repository's hooks find this installation, which may not be on the clients' PATH."""
    link, target = data / "bin/woodshed-hook", Path(sysconfig.get_path("scripts"), "woodshed-hook")
    if target.exists() and link.resolve() != target.resolve():
        with suppress(OSError):  # The PATH may still have it.
            link.parent.mkdir(exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(target)


def _within(folder: Path, name: str) -> Path:
    parts = PurePosixPath(name).parts
    if not parts or parts[0].startswith("/") or ".." in parts or set(name) & set("\\:\0"):
        raise WoodshedError(f"{name!r} cannot name a file inside {folder}.")
    return folder / name

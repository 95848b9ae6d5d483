"""Lists the instruction files that agents load, in a checkout or in one of its commits."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Protocol

import yaml
from msgspec.structs import replace

from woodshed.core.instructions.files import InstructionFile, Loading
from woodshed.integrations import git

MAX_FILE_BYTES = 1024 * 1024
_MAX_IMPORT_DEPTH = 5
_MEMORIES = {
    "CLAUDE.md": ("claude-code",),
    "CLAUDE.local.md": ("claude-code",),
    "AGENTS.md": ("codex", "opencode", "amp", "cursor", "copilot", "pi"),
    "AGENTS.override.md": ("codex", "pi"),
    "AGENT.md": ("amp",),
    "GEMINI.md": ("gemini",),
}
_IN_ROOT = {".cursorrules": ("cursor",), ".github/copilot-instructions.md": ("copilot",)}
_RULE_FOLDERS = {
    ".claude/rules/": ("claude-code",),
    ".cursor/rules/": ("cursor",),
    ".github/instructions/": ("copilot",),
}
_SKILL_FOLDERS = {
    ".claude/skills/": ("claude-code", "opencode", "amp"),
    ".agents/skills/": ("codex", "gemini", "opencode", "amp"),
    ".codex/skills/": ("codex",),
    ".gemini/skills/": ("gemini",),
}
PATHSPECS = (
    *(f":(glob)**/{name}" for name in _MEMORIES),
    *_IN_ROOT,
    *(folder.rstrip("/") for folder in (*_RULE_FOLDERS, *_SKILL_FOLDERS)),
)
"""All that clients find by themselves, as git names it."""

_FOLLOW_IMPORTS = ("claude-code", "gemini", "amp")
_CODE = re.compile(r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]*`|<!--.*?-->")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")
_FRONT_MATTER = re.compile(r"(?s)\A---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)")


class Tree(Protocol):
    """The files of a repository at one time. Paths are from its root, with `/`."""

    def candidates(self) -> Collection[str]:
        """At least the paths that `PATHSPECS` name."""

    def read(self, path: str) -> tuple[str, str] | None:
        """The path behind any links and its text; None unless it is a file in the repository."""


def instruction_files(root: Path) -> list[InstructionFile]:
    """Those of a checkout, with their `@` imports, rule folders and skills. Each comes once."""
    return files_in(WorkingTree(root))


def files_in(tree: Tree) -> list[InstructionFile]:
    found: dict[str, InstructionFile] = {}
    paths = sorted(tree.candidates(), key=lambda path: (path.count("/"), path))
    for path in paths:
        if (agents := _readers(path, paths)) and (read := tree.read(path)):
            file = _classified(path, InstructionFile(path=read[0], text=read[1], agents=agents))
            for each in (file, *_imports(tree, file, {file.path}, 1)):
                found[each.path] = _merged(found.get(each.path, each), each)
    return list(found.values())


def decoded(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


class WorkingTree:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    def candidates(self) -> set[str]:
        """Git finds those in subfolders. The rest may be ignored by it, or behind a link."""
        listed = git.output(self._root, "ls-files", "-zco", "--exclude-standard", "--", *PATHSPECS)
        near = [*_MEMORIES, ".claude/CLAUDE.md", *_IN_ROOT]
        near += (f"{folder}**/*" for folder in _RULE_FOLDERS)
        near += (f"{folder}*/SKILL.md" for folder in _SKILL_FOLDERS)
        found = (path for pattern in near for path in self._root.glob(pattern))
        paths = {path.relative_to(self._root).as_posix() for path in found}
        return paths | set(filter(None, os.fsdecode(listed or b"").split("\0")))

    def read(self, path: str) -> tuple[str, str] | None:
        try:
            target = (self._root / path).resolve()
            if not target.is_file() or target.stat().st_size > MAX_FILE_BYTES:
                return None
            return target.relative_to(self._root).as_posix(), decoded(target.read_bytes())
        except (OSError, RuntimeError, ValueError):
            return None


def _readers(path: str, paths: Collection[str]) -> tuple[str, ...]:
    folder, name = posixpath.split(path)
    for start, agents in _SKILL_FOLDERS.items():
        if path.startswith(start):
            return agents if name == "SKILL.md" else ()
    for start, agents in _RULE_FOLDERS.items():
        if path.startswith(start):
            return agents if name.endswith((".md", ".mdc")) else ()
    agents = _IN_ROOT.get(path) or _MEMORIES.get(name, ())
    if name == "AGENTS.md" and not folder and not {"CLAUDE.md", ".claude/CLAUDE.md"} & set(paths):
        return (*agents, "claude-code")
    if path == "CLAUDE.md" and "AGENTS.md" not in paths:
        return (*agents, "opencode", "amp")
    return agents


def _classified(path: str, file: InstructionFile) -> InstructionFile:
    if path.startswith(tuple(_SKILL_FOLDERS)):
        return replace(file, loading=Loading.SKILL)
    if path.startswith(tuple(_RULE_FOLDERS)):
        header = _front_matter(file.text)
        given = header.get("paths") or header.get("globs") or header.get("applyTo") or ()
        patterns = re.split(r",\s*(?![^{]*})", given) if isinstance(given, str) else given
        if isinstance(patterns, list) and patterns and not header.get("alwaysApply"):
            return replace(file, loading=Loading.PATHS, paths=tuple(map(str, patterns)))
        return file
    folder = posixpath.dirname(path).removesuffix(".claude").rstrip("/")
    if folder and path not in _IN_ROOT:
        return replace(file, loading=Loading.PATHS, paths=(f"{folder}/**",), folder=folder)
    return file


def _front_matter(text: str) -> Mapping[str, object]:
    match = _FRONT_MATTER.match(text)
    # Clients take a bare `**/*.ts`, which YAML would read as an alias.
    quoted = re.sub(r"(?m)(: |- )([*{][^'\n]*)$", r"\1'\2'", match[1]) if match else ""
    try:
        header = yaml.safe_load(quoted)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return header if isinstance(header, dict) else {}


def _imports(
    tree: Tree, file: InstructionFile, seen: set[str], depth: int
) -> Iterator[InstructionFile]:
    agents = tuple(each for each in file.agents if each in _FOLLOW_IMPORTS)
    if not agents or file.loading is Loading.SKILL or depth > _MAX_IMPORT_DEPTH:
        return
    for name in _IMPORT.findall(_CODE.sub("", file.text)):
        path = posixpath.join(posixpath.dirname(file.path), name.replace("\\ ", " "))
        read = tree.read(posixpath.normpath(path.rstrip(".,;:)")))
        if read and read[0] not in seen and "\0" not in read[1]:
            seen.add(read[0])
            imported = replace(
                file, path=read[0], text=read[1], agents=agents, imported_by=file.path
            )
            yield imported
            yield from _imports(tree, imported, seen, depth + 1)


def _merged(first: InstructionFile, second: InstructionFile) -> InstructionFile:
    wider = second if second.loading is Loading.ALWAYS is not first.loading else first
    return replace(wider, agents=tuple(dict.fromkeys((*first.agents, *second.agents))))

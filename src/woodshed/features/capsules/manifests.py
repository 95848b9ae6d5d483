"""Reads a repository's `.woodshed/capsules/`."""

import json
import re
from pathlib import Path
from typing import Any

from woodshed.core.components.capsule import Capsule, Rule
from woodshed.core.components.setting import is_plain_command
from woodshed.core.errors import NotFoundError, WoodshedError
from woodshed.core.records import fingerprint
from woodshed.core.redaction import redact
from woodshed.core.settings import Section
from woodshed.core.text import one_line
from woodshed.core.toolsets import OWN_TOOLS
from woodshed.integrations.documents import convert, load_toml, read_document

FOLDER = Path(".woodshed/capsules")
_LISTS = ("unlock", "tools", "commands", "clauses")


class Manifest(Section, frozen=True, kw_only=True):
    description: str
    unlock: tuple[Rule, ...]
    tools: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    clauses: tuple[str, ...] = ()


def manifests(root: Path) -> dict[str, Path]:
    """By the capsule's name, which is also that of its skill."""
    found: dict[str, Path] = {}
    for path in sorted((root / FOLDER).glob("[!.]*")):
        if path.name.lower().endswith((".yaml", ".yml", ".toml.txt", ".json.txt")):
            raise WoodshedError(f"{path}: a manifest is named NAME.toml or NAME.json.")
        if path.suffix.lower() not in (".toml", ".json"):
            continue
        name = name_of(path.stem)
        if not 0 < len(name) <= 64:
            raise WoodshedError(f"{path}: name it with 1 to 64 letters from a to z, or digits.")
        if name in found:
            raise WoodshedError(f"{path}: {found[name].name} already names the capsule {name}.")
        found[name] = path
    return found


def name_of(typed: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", typed.lower()).strip("-")


def load_capsule(root: Path, typed: str) -> Capsule:
    """Locked."""
    paths, name = manifests(root), name_of(typed)
    if name not in paths:
        known = f"It has: {', '.join(paths)}." if paths else f"Write {name}.toml there."
        raise NotFoundError(f"{root / FOLDER} has no capsule named {typed!r}. {known}")
    path = paths[name]
    manifest = convert(_with_lists(_read(path)), Manifest, path)
    capsule = Capsule(
        id=fingerprint("capsule", name),
        name=name,
        description=one_line(manifest.description),
        rules=manifest.unlock,
        tools=tuple(dict.fromkeys(each.strip() for each in manifest.tools)),
        commands=tuple(dict.fromkeys(map(one_line, manifest.commands))),
        clauses=tuple(filter(None, map(one_line, manifest.clauses))),
    )
    if flaw := _flaw(capsule):
        raise WoodshedError(f"{path}: {flaw}")
    return capsule


def _read(path: Path) -> object:
    if path.suffix.lower() == ".toml":
        return load_toml(path, dict)
    try:
        return json.loads(read_document(path))
    except (ValueError, RecursionError) as error:
        raise WoodshedError(f"{path} is not valid JSON: {error}.") from error


def _with_lists(given: Any) -> Any:
    """One rule, tool, command or clause needs no list around it."""
    if not isinstance(given, dict):
        return given
    return {k: [v] if k in _LISTS and not isinstance(v, list) else v for k, v in given.items()}


def _flaw(capsule: Capsule) -> str | None:
    if not capsule.description:
        return "`description` must say what the capsule is for."
    if not capsule.rules:
        return "`unlock` needs at least one rule."
    if not (capsule.tools or capsule.commands or capsule.clauses):
        return "there is nothing to earn. Add `tools`, `commands` or `clauses`."
    for tool in capsule.tools:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool):
            return f"{tool!r} cannot name a tool. A shell command belongs in `commands`."
    for command in capsule.commands:
        if not is_plain_command(command):
            return f"{command!r} must be the first words of one command, with no shell syntax."
    if taken := OWN_TOOLS.intersection(capsule.stand_ins):
        return f"{min(taken)} is one of Woodshed's own tools, and cannot be locked."
    if redact(text := capsule.describe()) != text:
        return "it seems to hold a secret."
    return None

"""Reads a repository's `.woodshed/patterns/`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.patterns import TUNABLE, Pattern
from woodshed.integrations.documents import convert, load_toml

FOLDER = Path(".woodshed/patterns")
_OTHER_FORMATS = (".yaml", ".yml", ".json")
_CHOICES = ("severity", "group_by", "event", "actor", "status")


def load_patterns(root: Path, built_in: Mapping[str, Pattern | None]) -> dict[str, Pattern]:
    """By name. `built_in` has every detector's name, with its pattern if it can be tuned."""
    found: dict[str, Pattern] = {}
    for path in sorted((root / FOLDER).glob("[!.]*")):
        if path.suffix.lower() in _OTHER_FORMATS or path.name.lower().endswith(".toml.txt"):
            raise WoodshedError(f"{path}: a pattern is written in TOML, and named NAME.toml.")
        if path.suffix.lower() != ".toml":
            continue
        name = re.sub(r"[\W_]+", "-", path.stem.lower())
        if name in found:
            raise WoodshedError(f"{path}: another file already names the pattern {name}.")
        given: dict[str, Any] = load_toml(path, dict)
        pattern = convert(_in_lower_case(given), Pattern, path)
        if name in built_in:
            found[name] = _tuned(built_in[name], pattern, list(given), path)
        elif missing := [key for key in ("title", "recommendation", "when") if key not in given]:
            raise WoodshedError(f"{path}: a new pattern needs `{'`, `'.join(missing)}`.")
        else:
            found[name] = pattern
    return found


def _in_lower_case(value: Any, key: str = "") -> Any:
    """`severity = "High"` means the same."""
    if isinstance(value, dict):
        return {name: _in_lower_case(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_in_lower_case(each, key) for each in value]
    return value.strip().lower() if key in _CHOICES and isinstance(value, str) else value


def _tuned(default: Pattern | None, given: Pattern, keys: list[str], path: Path) -> Pattern:
    allowed = TUNABLE if default else ("enabled",)
    if extra := [key for key in keys if key not in allowed]:
        raise WoodshedError(
            f"{path}: {path.stem} is built in and takes only {', '.join(allowed)}, not "
            f"`{extra[0]}`. For a pattern of your own, give the file another name."
        )
    return replace(default or Pattern(), **{key: getattr(given, key) for key in keys})

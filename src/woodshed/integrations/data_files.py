"""Reads a file of JSON, which may hold comments, of JSON Lines or of YAML."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from woodshed.core.errors import WoodshedError
from woodshed.core.text import one_line
from woodshed.integrations.documents import read_document

SUFFIXES = (".json", ".jsonc", ".yaml", ".yml")
_TEXT = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(rf"{_TEXT}|//[^\n]*|/\*(?s:.*?)\*/")
_LAST_COMMA = re.compile(rf"{_TEXT}|,(?=\s*[\]}}])")
_MAX_VALUES = 500_000


def read_data(path: Path) -> Any:
    text = read_document(path)
    is_json = path.suffix.lower() in (".json", ".jsonc") or text.lstrip().startswith(("{", "//"))
    try:
        if path.suffix.lower() == ".jsonl":
            return [_line(each, n) for n, each in enumerate(text.split("\n")) if each.strip()]
        if is_json:
            bare = _COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
            bare = _LAST_COMMA.sub(lambda found: found[1] or " ", bare)
            return json.loads(bare, object_pairs_hook=_without_repeats)
        return _plain(yaml.load(text, _Loader), [_MAX_VALUES])
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        cause = one_line(str(error).replace(' in "<unicode string>",', " at"), 300)
        if "unhashable key" in cause or "{{" in cause:
            cause += " (a value that starts with {{ needs quotes)"
        raise WoodshedError(f"{path} cannot be read: {cause}") from error


def _line(text: str, before: int) -> Any:
    return json.loads("\n" * before + text)  # So that an error names the right line.


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    found: dict[Any, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key `{key}` is there twice")
        found[key] = value
    return found


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        _without_repeats([(k.value, v) for k, v in node.value if isinstance(k, yaml.ScalarNode)])
        return super().construct_mapping(node, deep)


def _plain(value: Any, room: list[int]) -> Any:
    """As JSON would hold it. `room` stops aliases that multiply without end."""
    room[0] -= 1
    if room[0] < 0:
        raise ValueError("its aliases expand too far")
    if isinstance(value, dict):
        return {str(key): _plain(each, room) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each, room) for each in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)

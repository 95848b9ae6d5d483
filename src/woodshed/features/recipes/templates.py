"""Fills `{{a.b}}` into a step's params, once: what is filled in is never read as a template."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from woodshed.features.recipes.conditions import field

_SLOT = re.compile(r"\{\{\s*([A-Za-z_][\w-]*(?:\.[\w-]+|\[\d{1,9}\])*)\s*\}\}")
_DOLLAR = re.compile(r"\$([A-Za-z_][\w-]*(?:\.[\w-]+)*)")


def fill(template: Any, variables: Mapping[str, Any]) -> Any:
    """A lone `{{a.b}}`, or `$a.b`, keeps its type. Inside a text, an unset one is empty."""
    if isinstance(template, dict):
        return {key: fill(value, variables) for key, value in template.items()}
    if isinstance(template, list | tuple):
        return [fill(each, variables) for each in template]
    if not isinstance(template, str):
        return template
    if lone := _SLOT.fullmatch(template):
        return _look_up(lone[1], variables)
    if (lone := _DOLLAR.fullmatch(template)) and lone[1].split(".")[0] in variables:
        return _look_up(lone[1], variables)
    return _SLOT.sub(lambda slot: as_text(_look_up(slot[1], variables)), template)


def as_text(value: Any) -> str:
    """The result of a step stands for its `text`, where it has one."""
    if isinstance(value, Mapping) and isinstance(value.get("text"), str):
        return str(value["text"])
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=lambda _: "…")


def names_in(template: Any) -> Iterator[str]:
    """The variables that its `{{ }}` slots read."""
    if isinstance(template, str):
        yield from (re.split(r"[.\[]", path)[0] for path in _SLOT.findall(template))
    elif isinstance(template, dict | list | tuple):
        for each in template.values() if isinstance(template, dict) else template:
            yield from names_in(each)


def is_lone(template: object) -> bool:
    """Whether its type is known only once it is filled."""
    return isinstance(template, str) and any(each.fullmatch(template) for each in (_SLOT, _DOLLAR))


def _look_up(path: str, variables: Mapping[str, Any]) -> Any:
    value: Any = variables
    for name in re.findall(r"[\w-]+", path):
        indexed = name.isdecimal() and not isinstance(value, Mapping)
        value = field(value, int(name[:9]) if indexed else name)
    return value

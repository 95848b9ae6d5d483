"""Edits JSON as text, so that order, spacing and comments stay as their author wrote them."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_SPACE = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_DECODER = json.JSONDecoder()


@dataclass
class Node:
    start: int
    end: int
    value: Any
    items: list["Node"] = field(default_factory=list)
    key: str | None = None
    lead: int = 0
    """Where its key starts, or without one its value."""

    def get(self, key: str) -> "Node | None":
        return next((item for item in reversed(self.items) if item.key == key), None)


def parse(text: str) -> Node:
    """Takes comments and trailing commas, as most clients do. Raises `json.JSONDecodeError`."""
    root = _node(text, _skip(text, 0))
    if _skip(text, root.end) != len(text):
        raise json.JSONDecodeError("Extra data", text, root.end)
    return root


def _skip(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def _node(text: str, start: int) -> Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        value, end = _DECODER.raw_decode(text, start)
        return Node(start, end, value)
    items: list[Node] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        lead, key = at, None
        if closer == "}":
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, at)
            if not isinstance(key, str) or not text.startswith(":", at):
                raise json.JSONDecodeError("Expecting a name and ':'", text, lead)
            at = _skip(text, at + 1)
        item = _node(text, at)
        item.key, item.lead = key, lead
        items.append(item)
        at = _skip(text, item.end)
        if text.startswith(",", at):
            at = _skip(text, at + 1)
        elif not text.startswith(closer, at):
            raise json.JSONDecodeError("Expecting ','", text, at)
    value = {e.key: e.value for e in items} if closer == "}" else [e.value for e in items]
    return Node(start, at + 1, value, items)


def insert(text: str, parent: Node, key: str | None, value: Any) -> str:
    """As the last item, laid out like its neighbours."""
    newline = "\r\n" if "\r\n" in text else "\n"
    indented = re.search(r'\n([ \t]+)"', text)
    step = indented[1] if indented else "  "
    name = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    inside = text[parent.start + 1 : parent.end - 1]
    if parent.items and "\n" not in inside:
        at = parent.items[-1].end
        return f"{text[:at]}, {name}{json.dumps(value, ensure_ascii=False)}{text[at:]}"
    outer = _margin(text, parent.start)
    margin = newline + (_margin(text, parent.items[-1].lead) if parent.items else outer + step)
    item = margin + name + json.dumps(value, indent=step, ensure_ascii=False).replace("\n", margin)
    if parent.items:
        at = parent.items[-1].end
        return f"{text[:at]},{item}{text[at:]}"
    return fill(text, parent, item + (inside if inside.strip() else newline + outer))


def delete(text: str, parent: Node, item: Node) -> str:
    """Undoes `insert`. Comments around the item stay."""
    index = parent.items.index(item)
    start = len(text[: item.lead].rstrip())
    if "//" in text[text.rfind("\n", 0, start) + 1 : start].rpartition('"')[2]:
        start = item.lead  # The line break ends a comment.
    if index:
        comma = _skip(text, parent.items[index - 1].end)
        return text[:comma] + text[comma + 1 : start] + text[item.end :]
    comma = _skip(text, item.end)
    return text[:start] + text[item.end : comma] + text[comma:].removeprefix(",")


def fill(text: str, parent: Node, inside: str) -> str:
    return text[: parent.start + 1] + inside + text[parent.end - 1 :]


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]

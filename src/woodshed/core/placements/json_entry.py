"""One value in a JSON file that belongs to someone else. Every other byte stays."""

import json
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.placements import json_text
from woodshed.core.placements.base import BasePlacement, FileState, NotedPlacement
from woodshed.core.placements.json_text import Node
from woodshed.core.text import excerpt, one_line

_BLANK = " \t\r\n\ufeff"
_NEW = "{}\n"


class JsonEntry(NotedPlacement, frozen=True, kw_only=True, tag="json_entry"):
    keys: tuple[str, ...]
    value: str
    """As JSON."""
    in_list: bool = False
    """It is one item of the list at `keys`, not all that is there."""

    previous: str | None = None
    """What the user had in its place."""
    empty: tuple[tuple[tuple[str, ...], str], ...] = ()
    """The user's own empty objects and lists on the way, with the space inside them."""
    blank: str | None = None
    """The user's file, if it held only white space."""

    @property
    def identity(self) -> object:
        return self.path, self.keys, self.value

    def noting(self, state: FileState, live: Sequence[BasePlacement]) -> Self:
        here = [each for each in live if isinstance(each, JsonEntry) and each.path == self.path]
        text = self._text(state)
        trail, ours = self._walk(text)
        previous = text[ours.start : ours.end] if ours else None
        empty = {keys: inside for each in here for keys, inside in each.empty}
        blank = next((each.blank for each in here), None)
        if state.content is not None and not _decode(state.content).strip(_BLANK):
            blank = _decode(state.content)
        elif state.content is not None:
            for depth, node in enumerate(trail):
                if not node.items:
                    empty[self.keys[:depth]] = text[node.start + 1 : node.end - 1]
        for each in here:
            if each.keys == self.keys and (each.value == self.value or not self.in_list):
                previous = each.previous
        noted = super().noting(state, live)
        return replace(noted, previous=previous, empty=tuple(empty.items()), blank=blank)

    def add(self, state: FileState) -> FileState:
        text, value = self._text(state), json.loads(self.value)
        trail, ours = self._walk(text)
        if ours:
            same = ours.value == value
            return state if same else _state(text[: ours.start] + self.value + text[ours.end :])
        missing = self.keys[len(trail) - 1 :]
        if missing and self.in_list:
            value = [value]
        for key in reversed(missing[1:]):
            value = {key: value}
        return _state(json_text.insert(text, trail[-1], missing[0] if missing else None, value))

    def remove(self, state: FileState) -> FileState:
        text = self._text(state)
        trail, item = self._walk(text)
        if item is None:
            return state
        if self.previous is not None:
            return _state(text[: item.start] + self.previous + text[item.end :])
        for depth, parent in reversed(list(enumerate(trail))):
            around = text[parent.start + 1 : item.lead] + text[item.end : parent.end - 1]
            if around.strip(_BLANK):
                return _state(json_text.delete(text, parent, item))
            if (inside := dict(self.empty).get(self.keys[:depth])) is not None:
                return _state(json_text.fill(text, parent, inside))
            item = parent
        if (text[: item.start] + text[item.end :]).strip(_BLANK):
            return _state(json_text.fill(text, item, ""))
        return self.no_file if self.blank is None else _state(self.blank)

    def hand_edit(self, state: FileState) -> str | None:
        text = self._text(state)
        ours = self._walk(text)[1]
        if ours is None or ours.value == json.loads(self.value):
            return None
        return one_line(excerpt(text[ours.lead : ours.end], 300))

    def _text(self, state: FileState) -> str:
        text = _decode(state.content or b"")
        return text if text.strip(_BLANK) else _NEW

    def _walk(self, text: str) -> tuple[list[Node], Node | None]:
        """The objects and the list that exist on the way to the entry, and the entry."""
        try:
            node: Node | None = json_text.parse(text)
        except (ValueError, RecursionError) as error:
            raise WoodshedError(
                f"{self.path} is not JSON in UTF-8 ({error}). Mend it and try again."
            ) from error
        trail: list[Node] = []
        for key in (*self.keys, None) if self.in_list else self.keys:
            if node is None:
                break
            if not isinstance(node.value, list if key is None else dict):
                place = ".".join(self.keys[: len(trail)]) or "the top level"
                kind = "a list" if key is None else "an object"
                raise WoodshedError(f"In {self.path}, {place} should be {kind}.")
            trail.append(node)
            if key is None:
                value = json.loads(self.value)
                node = next((item for item in node.items if item.value == value), None)
            else:
                node = node.get(key)
        return trail, node


def _decode(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def _state(text: str) -> FileState:
    return FileState(content=text.encode(errors="surrogateescape"))

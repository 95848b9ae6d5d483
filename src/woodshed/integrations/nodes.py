"""Walks JSON whose shape is a vendor's to change. A value of the wrong type is a missing one."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from woodshed.core.records import parse_time
from woodshed.core.text import without_surrogates

_LARGEST_COUNT = 2**48
_YEAR_5000 = 1e11


class Node:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __getitem__(self, key: str) -> "Node":
        return Node(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Node"]:
        return map(Node, self.value if isinstance(self.value, list) else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    def any_of(self, *keys: str) -> "Node":
        """The first of several spellings that is present."""
        return next((self[key] for key in keys if self[key].value is not None), Node(None))

    @property
    def first(self) -> "Node":
        return next(iter(self), Node(None))

    @property
    def fields(self) -> dict[str, Any]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def integer(self) -> int | None:
        """Also from a string, as which Protocol Buffers write 64 bits."""
        if isinstance(self.value, bool):
            return None
        try:
            number = int(self.value)
        except (TypeError, ValueError, OverflowError):
            return None
        return number if abs(number) < 2**63 else None

    @property
    def count(self) -> int | None:
        number = self.integer
        return number if number is not None and 0 <= number <= _LARGEST_COUNT else None

    @property
    def time(self) -> datetime | None:
        """From ISO 8601, or since 1970 in whichever unit from seconds to nanoseconds fits."""
        whole = self.integer
        if whole is None or whole <= 0:
            return parse_time(self.value)
        seconds = float(self.value)
        while seconds > _YEAR_5000:
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)

    @property
    def content(self) -> str:
        """A string, or the text in a list of blocks."""
        texts = (block.text or block["text"].text for block in self)
        return self.text or "\n".join(filter(None, texts))

    @property
    def shown(self) -> str:
        """Its text if it has any, else its JSON."""
        return self.content or (msgspec.json.encode(self.value).decode() if self.value else "")

    @property
    def decoded(self) -> "Node":
        """The object or list that a string holds as JSON. Any other value stays as it is."""
        if not self.text.lstrip().startswith(("{", "[")):
            return self
        try:
            return Node(parse(self.text))
        except (ValueError, RecursionError):
            return self


def parse(content: bytes | str) -> Any:
    """JSON, with invalid UTF-8 and lone surrogates replaced. Raises `ValueError`."""
    try:
        return msgspec.json.decode(content)
    except (ValueError, msgspec.DecodeError):
        text = content if isinstance(content, str) else content.decode(errors="replace")
        data = json.loads(text, strict=False, parse_constant=lambda _: None)
        return json.loads(without_surrogates(json.dumps(data, ensure_ascii=False)))

"""Tells JSON formats apart by the keys that they open with, without decoding a whole document."""

import re
from itertools import islice

_START = re.compile(rb"^[ \t]*(?:\[\s*)?\{", re.MULTILINE)
# A head can end inside a string. Without the `?`, each escaped quote there starts a new search.
_TOKEN = re.compile(rb'"([^"\\\n]*(?:\\.[^"\\\n]*)*)"?(\s*:\s*)?|[{}]')
_PREAMBLE_BYTES = 512
_MAX_TOKENS = 4000
_MAX_DEPTH = 3
_MAX_RECORDS = 3
_VALUE_BYTES = 40

_last: tuple[bytes, dict[bytes, bytes]] = (b"", {})


def outline(head: bytes) -> dict[bytes, bytes]:
    """The dotted keys of the first few records, each with the first bytes of its value.

    Lists are seen through: `[{"a": [{"b": 1}]}]` has `a` and `a.b`. Every source asks about the
    same head in turn, so the last answer is kept.
    """
    global _last
    last = _last
    if last[0] is not head:
        last = _last = head, _scan(head)
    return last[1]


def _scan(head: bytes) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    start = _START.search(head, 0, _PREAMBLE_BYTES)
    if not start:
        return found
    keys: list[bytes] = []
    records = 0
    for token in islice(_TOKEN.finditer(head, start.start()), _MAX_TOKENS):
        if token[1] is not None:
            if token[2] and 0 < len(keys) <= _MAX_DEPTH:
                keys[-1] = token[1]
                found.setdefault(b".".join(keys), head[token.end() : token.end() + _VALUE_BYTES])
        elif token[0] == b"{":
            keys.append(b"")
        elif keys:
            keys.pop()
            records += not keys
            if records == _MAX_RECORDS:
                break
    return found

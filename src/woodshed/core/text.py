"""Keeps untrusted text harmless and short."""

import re

from woodshed.core.redaction import redact

GAP = "\n[…]\n"
CODE_SPAN = re.compile(r"(`+) ?(.+?) ?(?<!`)\1(?!`)")
_MARGIN = 400
_IN_A_WORD = "".join(each for each in map(chr, range(0x530)) if each not in " \n\t,\"'")
"""Up to Cyrillic."""

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HARMLESS = b"\t\n" + bytes(range(0x20, 0x7F))
_SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Without terminal escapes, control characters and direction overrides."""
    if text.isprintable() or (text.isascii() and not text.encode().translate(None, _HARMLESS)):
        return text
    if "\x1b" in text:
        text = _ESCAPE.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _CONTROL.sub("", without_surrogates(text))


def excerpt(text: str, limit: int) -> str:
    """The printable, redacted head and tail of a text.

    The cut is made after redaction, so it never leaves half a secret unrecognised.
    """
    half = limit // 2
    if len(text) <= limit + 2 * _MARGIN:
        head = tail = redact(printable(text))
        if len(head) <= limit:
            return head
    else:
        head = redact(printable(_drop_last_word(text[: half + _MARGIN])))
        tail = redact(printable(_drop_last_word(text[: -half - _MARGIN : -1])[::-1]))
    return head[:half] + GAP + tail[-half:]


def _drop_last_word(text: str) -> str:
    """The cut may have split a secret. Other scripts have no spaces, so they end a word too."""
    return text.rstrip(_IN_A_WORD)


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(printable(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def code(text: str, limit: int = 160) -> str:
    """A Markdown code span that its content cannot end."""
    text = one_line(text, limit)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

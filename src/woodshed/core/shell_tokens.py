"""Splits a command line with no parser to load, which the hook has no time for.

Use `core.shell` where the exact text of a line is not needed.
"""

import re
from collections.abc import Iterator

# No possessive quantifiers: before Python 3.11.5 they match wrongly, or raise.
_WORD = r"""(?:[^\s'"\\;&|<>()`]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+"""
_TOKEN = (
    r"(?s)[ \t\r]+|\\\n|#[^\n]*"
    rf"|(?P<heredoc><<)|(?P<redirect>(?:\d?[<>]|&>)[>&]?[ \t]*{_WORD})"
    rf"|(?P<end>&&|\|\||\|&?|[;&\n])|(?P<word>{_WORD})|(?P<unclear>.)"
)


def tokens(script: str) -> Iterator[re.Match[str]]:
    """Each has one of the groups `word`, `redirect`, `heredoc`, `end` and `unclear`.

    Spaces and comments have none.
    """
    return re.finditer(_TOKEN, script)

"""Splits an instruction file into what it says: paragraphs, list items, table rows, commands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_SHELLS = ("bash", "sh", "shell", "zsh", "console", "fish", "powershell", "pwsh", "")
_FRONT_MATTER = re.compile(r"(?s)\A---[ \t]*\n.*?\n---[ \t]*(?=\n|\Z)")
_COMMENT = re.compile(r"<!--.{0,500}?-->")


@dataclass(frozen=True, kw_only=True)
class Statement:
    line: int
    """The first, counted from 1."""
    source: str
    """Its whole lines, as the file has them."""
    text: str
    """On one line, without the marks of its list or quote."""
    heading: str = ""
    lead: str = ""
    """The paragraph, list item or comment that introduces it."""
    in_code: bool = False
    """It is a line of a block that may hold shell commands."""
    in_list: bool = False
    is_step: bool = False
    """It is an item of a numbered list."""


def statements_in(text: str) -> list[Statement]:
    lines = text.split("\n")
    tokens = _parser().parse(_FRONT_MATTER.sub(lambda m: "\n" * m[0].count("\n"), text))
    found: list[Statement] = []
    heading, leads, numbered = "", [""], False
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            heading, leads = tokens[index + 1].content, [""]
        elif token.type == "list_item_open":
            leads.append("")
            numbered = bool(token.info)
        elif token.type == "list_item_close" and len(leads) > 1:
            leads.pop()
        elif token.type == "fence" and token.info.strip().lower() in _SHELLS:
            found += _commands(token, lines, heading, leads[-1])
        elif token.type == "paragraph_open" or (
            token.type == "tr_open" and _in_body(tokens, index)
        ):
            row = token.type == "tr_open"
            said = lines[start].strip(" |") if row else tokens[index + 1].content
            statement = Statement(
                line=start + 1,
                source="\n".join(lines[start:end]),
                text=" ".join(_COMMENT.sub("", said).split()),
                heading=heading,
                lead=leads[-1] if row else leads[-2] if len(leads) > 1 else "",
                in_list=row or len(leads) > 1,
                is_step=numbered and len(leads) > 1,
            )
            found.append(statement)
            leads[-1] = leads[-1] if row else statement.text
    return found


def _in_body(tokens: "list[Token]", index: int) -> bool:
    return tokens[index + 1].type == "td_open"


def _commands(fence: "Token", lines: list[str], heading: str, lead: str) -> Iterator[Statement]:
    first = (fence.map or [0])[0] + 1
    comment, begun = "", None
    block = fence.content.split("\n")
    for at, line in enumerate(map(str.strip, block)):
        if not line or line.startswith("#"):
            comment = f"{comment} {line.lstrip('# ')}".strip() if line else ""
            continue
        begun = at if begun is None else begun
        if not line.endswith("\\"):
            yield Statement(
                line=first + begun + 1,
                source="\n".join(lines[first + begun : first + at + 1]),
                text=" ".join(each.strip(" \t\\") for each in block[begun : at + 1]),
                heading=heading,
                lead=f"{lead} # {comment}" if comment else lead,
                in_code=True,
            )
            begun = None
            if "<<" in line:
                return


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")

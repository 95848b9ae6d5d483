"""Parses one source file into its definitions and imports."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from woodshed.core.graph import CodeFile, Definition, Skip
from woodshed.integrations.code.languages import Grammar

MAX_BYTES = 2_000_000
"""A larger file is generated, and its tree would take a hundred times that in memory."""

_KINDS = ("function", "class", "interface", "type", "impl")
_TYPE_NAME = re.compile(r"[\w$]+(?:(?:\.|::)[\w$]+)*")
_LISTS = {
    "argument_list",
    "class_heritage",
    "extends_clause",
    "extends_type_clause",
    "field_declaration_list",
    "implements_clause",
    "interface_type",
    "trait_bounds",
}
_NO_BASE = {"keyword_argument", "comment", "type_arguments", "method_elem", "lifetime"}

Captures = dict[str, list[Node]]


@cache
def parser_of(grammar: Grammar) -> tuple[Parser, Query]:
    language = Language(getattr(import_module(grammar.package), grammar.entry)())
    return Parser(language), Query(language, grammar.query)


def read_code(root: Path, path: str, grammar: Grammar) -> CodeFile:
    file = CodeFile(path=path, language=grammar.language)
    try:
        with (root / path).open("rb") as opened:
            source = opened.read(MAX_BYTES + 1)
    except OSError:
        return replace(file, skipped=Skip.UNREADABLE)
    if b"\0" in source[:8000]:
        return replace(file, skipped=Skip.BINARY)
    if len(source) > MAX_BYTES:
        return replace(file, skipped=Skip.TOO_LARGE)
    parser, query = parser_of(grammar)
    tree = parser.parse(source)
    if tree.root_node.has_error:
        return replace(file, skipped=Skip.UNPARSED)
    defined: list[tuple[Node, str, Captures]] = []
    imports: list[str] = []
    for _, captures in QueryCursor(query).matches(tree.root_node):
        if "name" in captures:
            kind = next(each for each in _KINDS if each in captures)
            defined.append((captures[kind][0], kind, captures))
        else:
            imports += _imports(captures)
    return replace(
        file,
        lines=source.count(b"\n") + (source[-1:] not in (b"", b"\n")),
        definitions=_definitions(defined),
        imports=tuple(dict.fromkeys(imports)),
    )


def _definitions(defined: list[tuple[Node, str, Captures]]) -> tuple[Definition, ...]:
    found: list[Definition] = []
    around: list[tuple[int, str]] = []
    implemented: dict[str, list[str]] = defaultdict(list)
    for node, kind, captures in sorted(defined, key=lambda each: each[0].start_byte):
        while around and around[-1][0] <= node.start_byte:
            around.pop()
        name = _text(captures["name"][0])
        if kind == "impl":
            name = _type_name(captures["name"][0])
        elif "owner" in captures:
            name = f"{_type_name(captures['owner'][0])}.{name}"
        elif around:
            name = f"{around[-1][1]}.{name}"
        around.append((node.end_byte, name))
        bases = tuple(_bases(captures["base"][0])) if "base" in captures else ()
        if kind == "impl":
            implemented[name] += bases
        else:
            line, end_line = node.start_point[0] + 1, node.end_point[0] + 1
            found.append(
                Definition(name=name, kind=kind, line=line, end_line=end_line, bases=bases)
            )
    return tuple(
        replace(each, bases=(*each.bases, *dict.fromkeys(implemented[each.name])))
        if each.name in implemented
        else each
        for each in found
    )


def _bases(node: Node) -> Iterator[str]:
    if node.type in _LISTS:
        for child in node.named_children:
            yield from _bases(child)
    elif node.type not in _NO_BASE:
        named_field = node.type == "field_declaration" and node.child_by_field_name("name")
        if not named_field and (name := _type_name(node)):
            yield name


def _imports(captures: Captures) -> list[str]:
    if "import" in captures:
        return [_text(node).strip("\"'`") for node in captures["import"]]
    if "module" in captures:
        return [f"self::{_text(captures['module'][0])}"]
    if "use" in captures:
        return list(_uses(captures["use"][0]))
    statement = captures["from"][0]
    module = _text(statement.child_by_field_name("module_name"))
    names = [_type_name(each) for each in statement.children_by_field_name("name")]
    # `from a import b` may mean the module a.b. If there is none, it resolves to a.
    return [f"{module}{'' if module.endswith('.') else '.'}{name}" for name in names] or [module]


def _uses(node: Node) -> Iterator[str]:
    listed = node.child_by_field_name("list")
    if listed is None:
        yield _type_name(node)
        return
    prefix = _text(node.child_by_field_name("path"))
    for child in listed.named_children:
        if not child.is_extra:
            yield from (f"{prefix}::{each}".removesuffix("::self") for each in _uses(child))


def _type_name(node: Node) -> str:
    """Without pointers, references and type arguments."""
    found = _TYPE_NAME.search(re.sub(r"^&(?:'\w+ )?(?:mut )?", "", _text(node)))
    return found[0] if found else ""


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""

"""Goes between a specification and the two Python modules of a tool. Nothing here runs them."""

import ast
import keyword
import re
import sys
import textwrap
from collections.abc import Collection, Sequence

from woodshed.core.components.tool import Access, Argument, Specification, Tool, type_schema
from woodshed.core.records import fingerprint
from woodshed.core.redaction import redact
from woodshed.core.text import one_line
from woodshed.core.toolsets import OWN_TOOLS

_NAME = re.compile(r"[a-z][a-z0-9_]{1,47}")
_MAX_CHARS = 20_000
_USAGE_SHOWN = 2
_MEMBERS = {"Path": "pathlib", "Counter": "collections", "defaultdict": "collections"}
_IMPORTS = (ast.Import, ast.ImportFrom)


class UnusableError(ValueError):
    """The text is not a tool yet. The message tells its author what to change."""


def tool_of(source: str, tests: str, access: Access) -> Tool:
    """The specification is read from the last public function, so the two cannot disagree."""
    if len(source) + len(tests) > _MAX_CHARS:
        raise UnusableError(f"a tool and its tests may have {_MAX_CHARS:,} characters to review")
    if redact(source) != source or redact(tests) != tests:
        raise UnusableError("the code seems to hold a secret")
    functions = [each for each in _parse(source).body if isinstance(each, ast.FunctionDef)]
    public = [each for each in functions if not each.name.startswith("_")]
    if not public:
        raise UnusableError("the source defines no public function")
    specification = _specification(public[-1], access)
    tests = _test_module(specification.name, tests)
    return Tool(
        id=fingerprint("tool", specification.name),
        specification=specification,
        source=source.replace("\r\n", "\n").strip("\n") + "\n",
        tests=tests,
        usage=_usage(specification.name, tests),
    )


def identifier(text: str, fallback: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text).lower()
    name = "_".join(re.findall(r"[a-z0-9]+", spaced)).lstrip("0123456789_")
    name = (name if len(name) <= 40 else name[:41].rpartition("_")[0]) or fallback
    return f"{name}_" if keyword.iskeyword(name) else name


def heading(specification: Specification) -> str:
    """The `def` line and the docstring."""
    described = [f"    {a.name}: {a.description}" for a in specification.arguments if a.description]
    lines = textwrap.wrap(specification.description, 90, break_long_words=False)
    text = "\n".join([*lines, *(["", "Args:", *described] if described else [])])
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    end = "\n" if "\n" in text or text.endswith('"') else ""
    return f"def {specification.signature}:\n" + textwrap.indent(f'"""{text}{end}"""', "    ")


def completed(specification: Specification, reply: str) -> str:
    """A model's function under our heading, with the imports that it needs and no others."""
    statements = _parse(_code(reply)).body
    functions = [each for each in statements if isinstance(each, ast.FunctionDef)]
    named = [each for each in functions if each.name == specification.name] or functions[:1]
    if not named:
        raise UnusableError(f"the reply does not define {specification.name}")
    main = named[0]
    body = main.body[1:] if ast.get_docstring(main) is not None else main.body
    if not body:
        raise UnusableError(f"{specification.name} has no body")
    helpers = [each for each in statements if each is not main and _defines(each) & _names(*body)]
    helpers += [
        each
        for each in statements
        if each not in (main, *helpers) and _defines(each) & _names(*helpers)
    ]
    function = textwrap.indent("\n".join(map(ast.unparse, body)), "    ")
    parts = [ast.unparse(each) for each in statements if each in helpers]
    return _with_imports([*parts, f"{heading(specification)}\n{function}"], statements)


def tests_in(reply: str) -> str:
    """Of a model's reply, only the tests: it may have repeated the function, or been cut short."""
    lines = _code(reply).split("\n")
    for end in range(len(lines), 0, -1):
        try:
            statements = _parse("\n".join(lines[:end])).body
        except UnusableError:
            continue
        kept = [each for each in statements if isinstance(each, ast.Assert) or _is_test(each)]
        if kept:
            return _with_imports(list(dict.fromkeys(map(ast.unparse, kept))), statements)
    raise UnusableError("the reply holds no assert statements")


def split_tests(tests: str, names: Collection[str]) -> tuple[str, list[str]]:
    """The module without the tests of these names, and what they asserted."""
    statements = _parse(tests).body
    named = [s for s in statements if isinstance(s, ast.FunctionDef) and s.name in names]
    claims = [ast.unparse(n.test) for s in named for n in ast.walk(s) if isinstance(n, ast.Assert)]
    return "\n".join(ast.unparse(each) for each in statements if each not in named), claims


def _specification(function: ast.FunctionDef, access: Access) -> Specification:
    name, listed = function.name, function.args
    if not _NAME.fullmatch(name) or name in OWN_TOOLS or name.startswith("test_"):
        raise UnusableError(f"{name!r} is taken, or is not lower-case words joined by `_`")
    if listed.posonlyargs or listed.vararg or listed.kwarg:
        raise UnusableError("every argument needs a name of its own")
    if not (documented := ast.get_docstring(function)):
        raise UnusableError(f"{name} needs a docstring, which agents will read")
    description, _, rest = documented.partition("\nArgs:")
    meanings = dict(re.findall(r"(?m)^\s+(\w+)(?: \(.*?\))?: (.+)", rest))
    defaults = [*[None] * (len(listed.args) - len(listed.defaults)), *listed.defaults]
    arguments = tuple(
        Argument(
            name=each.arg,
            type=_type(each.annotation, each.arg),
            description=one_line(meanings.get(each.arg, ""), 300),
            required=default is None,
        )
        for each, default in zip(
            [*listed.args, *listed.kwonlyargs], [*defaults, *listed.kw_defaults], strict=True
        )
    )
    return Specification(
        name=name,
        description=one_line(description, 1000),
        arguments=arguments,
        returns=_type(function.returns, "the result"),
        access=access,
    )


def _type(annotation: ast.expr | None, of: str) -> str:
    if annotation is None:
        raise UnusableError(f"{of} needs a type")
    try:
        type_schema(text := ast.unparse(annotation))
    except ValueError as error:
        raise UnusableError(str(error)) from error
    return text


def _test_module(name: str, tests: str) -> str:
    """A bare assert becomes a test of its own, so that each is reported."""
    statements = _parse(tests).body
    parts = [
        f"def test_{number}() -> None:\n    {ast.unparse(each)}"
        if isinstance(each, ast.Assert)
        else ast.unparse(each)
        for number, each in enumerate((s for s in statements if not isinstance(s, _IMPORTS)), 1)
    ]
    if name not in _names(*statements):
        raise UnusableError(f"no test calls {name}")
    return _with_imports(parts, [*statements, *_parse(f"from tool import {name}").body])


def _usage(name: str, tests: str) -> tuple[str, ...]:
    found = (ast.unparse(s.test) for s in ast.walk(_parse(tests)) if isinstance(s, ast.Assert))
    return tuple(each for each in found if each.startswith(f"{name}(") and len(each) < 120)[
        :_USAGE_SHOWN
    ]


def _with_imports(parts: Sequence[str], written: Sequence[ast.stmt]) -> str:
    tree = _parse("\n".join(parts))
    nodes = list(ast.walk(tree))
    bound = {each.arg for each in nodes if isinstance(each, ast.arg)}
    bound |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {each.asname or each.name for each in nodes if isinstance(each, ast.alias)}
    bound |= {each.name for each in nodes if isinstance(each, ast.FunctionDef)}
    owners = _names(*(each.value for each in nodes if isinstance(each, ast.Attribute)))
    offered = {name: f"import {name}" for name in owners & sys.stdlib_module_names}
    offered |= {name: f"from {module} import {name}" for name, module in _MEMBERS.items()}
    lines = set()
    for statement in written:
        for alias in statement.names if isinstance(statement, _IMPORTS) else ():
            name = (alias.asname or alias.name).partition(".")[0]
            if isinstance(statement, ast.ImportFrom):
                offered[name] = f"from {statement.module} import {ast.unparse(alias)}"
            elif name in _names(tree):
                lines.add(f"import {ast.unparse(alias)}")
                offered.pop(name, None)
    lines |= {line for name, line in offered.items() if name in _names(tree) - bound}
    imports = "\n".join(sorted(lines, key=lambda line: ("from tool" in line, line[0] == "f", line)))
    return "\n\n\n".join(filter(None, [imports, *parts])) + "\n"


def _code(reply: str) -> str:
    fenced = re.search(r"(?s)```\w*\n(.*?)(?:```|$)", reply)
    return fenced[1] if fenced else reply


def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UnusableError(f"it is not Python ({error})") from error


def _names(*trees: ast.AST) -> set[str]:
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.AnnAssign):
        return _names(statement.target)
    return _names(*statement.targets) if isinstance(statement, ast.Assign) else set()


def _is_test(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef) and statement.name.startswith("test_")

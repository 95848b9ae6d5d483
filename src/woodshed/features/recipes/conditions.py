"""A step's `condition`: a small part of JavaScript, read by simpleeval and never by `eval`."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

import simpleeval

from woodshed.core.errors import WoodshedError

_MAX_CHARS = 500
_TOKEN = re.compile(
    r"""\s*(?:(?P<text>'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")|(?P<number>\d+(?:\.\d+)?)"""
    r"|(?P<name>[A-Za-z_]\w*)|(?P<sign>[=!]==?|[<>]=?|&&|\|\||\?\.|[-+*/%!().,\[\]]))",
    re.ASCII,
)
# Python's `not` binds more loosely than JavaScript's `!`. Its `~` binds the same.
_SIGNS = {"===": "==", "!==": "!=", "&&": "and", "||": "or", "!": "~", "?.": "."}
_CONSTANTS = {"true": "True", "false": "False", "null": "None", "undefined": "None"}
_MARK = "v_"
"""Starts every name, so that none is a keyword or a special name of Python's."""
_METHODS = ("hasRole", "includes")
_ARITHMETIC: dict[type, Callable[[float, float], object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: math.fmod,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_ALLOWED = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Load),
    *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Invert, ast.USub),
    *(ast.BinOp, ast.Compare, ast.Eq, ast.NotEq, *_ARITHMETIC),
)


class ConditionError(WoodshedError):
    """The text is no condition."""


def parse(condition: str) -> ast.expr:
    text, words, at = condition.strip(), [], 0
    if len(text) > _MAX_CHARS:
        raise ConditionError(f"it has more than {_MAX_CHARS} characters")
    while at < len(text):
        token = _TOKEN.match(text, at)
        if token is None:
            sign = text[at:].lstrip()[0]
            hint = {"=": "; compare with ===", "{": "; write names without {{ }}"}.get(sign, "")
            raise ConditionError(f"{sign!r} is not allowed{hint}")
        words.append(_translated(token))
        at = token.end()
    try:
        tree = ast.parse(" ".join(words), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ConditionError("it is not a whole expression") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and not (
            getattr(node.func, "attr", "")[len(_MARK) :] in _METHODS and len(node.args) == 1
        ):
            raise ConditionError("the only calls are room.hasRole(x) and a.includes(x)")
        if not isinstance(node, _ALLOWED) or len(getattr(node, "ops", ())) > 1:
            raise ConditionError("it can only compare, calculate, and join with && and ||")
    return tree


def holds(condition: str, variables: Mapping[str, Any]) -> bool:
    """An unset name or field is false, and so is a comparison or a sum that makes no sense."""
    tree = parse(condition)
    try:
        return truthy(_Evaluator(variables).eval(condition, tree))
    except RecursionError as error:
        raise ConditionError("it is nested too deeply") from error


def truthy(value: object) -> bool:
    """As in JavaScript, where an empty list is true."""
    return isinstance(value, list | tuple | dict) or (bool(value) and value == value)


def field(value: object, name: object) -> Any:
    """Reads data only: never an attribute of a Python object."""
    if isinstance(value, Mapping):
        return value.get(name) if isinstance(name, str) else None
    if isinstance(value, list | tuple | str):
        if name == "length":
            return len(value)
        if isinstance(name, int) and 0 <= name < len(value):
            return value[name]
    return None


def _translated(token: re.Match[str]) -> str:
    if text := token["text"]:
        return repr(re.sub(r"\\(.)", lambda found: {"n": "\n"}.get(found[1], found[1]), text[1:-1]))
    if name := token["name"]:
        return _CONSTANTS.get(name, _MARK + name)
    return token["number"] or _SIGNS.get(token["sign"], token["sign"])


def _same(first: object, second: object) -> bool:
    return first == second and isinstance(first, bool) == isinstance(second, bool)


def _on_numbers(operation: Callable[..., object]) -> Callable[..., object]:
    def calculate(*values: object) -> object:
        if not all(isinstance(each, int | float) for each in values):
            return None
        try:
            return operation(*values)
        except (ArithmeticError, ValueError):
            return None

    return calculate


class _Evaluator(simpleeval.SimpleEval):  # type: ignore[misc]
    def __init__(self, variables: Mapping[str, Any]) -> None:
        operators = {kind: _on_numbers(each) for kind, each in _ARITHMETIC.items()} | {
            ast.USub: _on_numbers(operator.neg),
            ast.Invert: lambda value: not truthy(value),
            ast.Eq: _same,
            ast.NotEq: lambda first, second: not _same(first, second),
        }
        super().__init__(operators=operators, functions={})
        self.nodes |= {
            ast.Name: lambda node: variables.get(node.id[len(_MARK) :]),
            ast.Attribute: lambda node: field(self._eval(node.value), node.attr[len(_MARK) :]),
            ast.Subscript: lambda node: field(self._eval(node.value), self._eval(node.slice)),
            ast.BoolOp: self._either,
            ast.Call: self._call,
        }

    def _either(self, node: ast.BoolOp) -> object:
        for each in node.values:
            value = self._eval(each)
            if truthy(value) == isinstance(node.op, ast.Or):
                break
        return value

    def _call(self, node: Any) -> bool:
        within, sought = self._eval(node.func.value), self._eval(node.args[0])
        if node.func.attr == f"{_MARK}hasRole":
            within = field(within, "roles")
        if isinstance(within, str):
            return isinstance(sought, str) and sought in within
        return isinstance(within, list | tuple) and any(_same(sought, each) for each in within)

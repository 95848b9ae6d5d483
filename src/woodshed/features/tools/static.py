"""Reads a tool's code without running it: style, types and security rules."""

import ast
import importlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from woodshed.core.components.tool import Tool
from woodshed.core.proposals import Checks
from woodshed.features.tools.records import Check, Step

# The sandbox answers for /tmp, partial paths and plain subprocesses; tests are made of asserts.
# Python's XML parsers fetch no outside entity, and a call's limits stop an entity bomb.
_RUFF = """check --isolated --no-cache --ignore-noqa --output-format=json --target-version=py311
    --select=E4,E7,E9,F,B,ANN0,ANN2,S
    --ignore=S101,S108,S311,S313,S314,S317,S318,S319,S324,S603,S607,B905"""
_TY = "check --output-format=concise --python-version=3.11 --color=never"
_NETWORK = "socket ssl http ftplib smtplib imaplib poplib xmlrpc socketserver webbrowser"
_ESCAPES = "ctypes importlib pty signal runpy code"
_BANNED = {
    **dict.fromkeys([*_NETWORK.split(), "urllib.request"], "tools have no network"),
    **dict.fromkeys(_ESCAPES.split(), "it hides from a reviewer what will run"),
}
_SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}
_SECONDS = 120


def analyse(tool: Tool) -> Check:
    programs = {name: _program(name) for name in ("ruff", "ty")}
    if missing := [name for name, path in programs.items() if path is None]:
        summary = f"{' and '.join(missing)} not found. Install: pip install {' '.join(missing)}"
        return Check(step=Step.STATIC, outcome=Checks.NOT_RUN, summary=summary)
    files = {"tool.py": tool.source, "test_tool.py": tool.tests}
    problems = [problem for name, text in files.items() for problem in _own_rules(name, text)]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (files | {"ty.toml": ""}).items():
            Path(folder, name).write_text(text, encoding="utf-8")
        try:
            problems += _ruff(_output(programs["ruff"], _RUFF, folder))
            typed = _output(programs["ty"], f"{_TY} --config-file=ty.toml", folder)
        except (OSError, subprocess.SubprocessError) as error:
            return Check(step=Step.STATIC, outcome=Checks.NOT_RUN, summary=str(error))
    problems += [line for line in typed.splitlines() if " error[" in line]
    return Check(
        step=Step.STATIC,
        outcome=Checks.FAILED if problems else Checks.PASSED,
        summary="ruff, ty and the security rules" + ("" if problems else " found nothing"),
        problems=tuple(problems),
    )


def _program(name: str) -> str | None:
    """Beside our own Python, whose folder need not be on the user's `PATH`."""
    try:
        return str(getattr(importlib.import_module(name), f"find_{name}_bin")())
    except (ImportError, AttributeError, FileNotFoundError):
        return None


def _output(program: str | None, options: str, folder: str) -> str:
    ran = subprocess.run(
        [str(program), *options.split()],
        cwd=folder,
        env={},
        capture_output=True,
        encoding="utf-8",
        timeout=_SECONDS,
        check=False,
    )
    if ran.returncode not in (0, 1):
        raise subprocess.SubprocessError(f"{program} broke: {ran.stderr.strip()[:300]}")
    return ran.stdout


def _ruff(output: str) -> Iterator[str]:
    for each in json.loads(output):
        file = Path(each["filename"]).name
        if file == "tool.py" or not str(each["code"]).startswith("ANN"):
            yield f"{file}:{each['location']['row']}: {each['code']} {each['message']}"


def _own_rules(file: str, text: str) -> Iterator[str]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.replace("\t", "").isprintable():
            yield f"{file}:{number}: it holds a character that a reviewer cannot see"
        if "#" in line and ("ty:ignore" in (tight := line.replace(" ", "")) or "type:ig" in tight):
            yield f"{file}:{number}: a comment turns the type checker off"
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return  # ruff says where.
    for node in ast.walk(tree):
        for problem in _breaches(node):
            yield f"{file}:{getattr(node, 'lineno', 1)}: {problem}"


def _breaches(node: ast.AST) -> Iterator[str]:
    for module in _imported(node):
        top = module.partition(".")[0]
        if why := _BANNED.get(top) or _BANNED.get(module):
            yield f"{module} may not be imported: {why}"
        elif top not in (*sys.stdlib_module_names, "tool"):
            yield f"{module} is not in the standard library"
    if isinstance(node, ast.Name) and node.id in ("__import__", "compile"):
        yield f"{node.id} hides from a reviewer what will run"
    if isinstance(node, ast.List | ast.Tuple):
        for shell, _, script in zip(node.elts, node.elts[1:], node.elts[2:], strict=False):
            named = isinstance(shell, ast.Constant) and Path(str(shell.value)).name in _SHELLS
            if named and isinstance(script, ast.JoinedStr | ast.BinOp | ast.Call):
                yield "a shell's script must be a constant: pass values as its arguments"


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [f"{node.module}.{each.name}" for each in node.names]
    return [each.name for each in node.names] if isinstance(node, ast.Import) else []

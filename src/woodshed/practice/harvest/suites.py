"""Works out the command that runs the tests which a commit touched, and no others."""

import ast
import posixpath
import re
import shlex
import warnings
from collections.abc import Callable, Mapping, Sequence

from woodshed.practice.harvest.commits import is_test

PLACEHOLDER = "{tests}"

Texts = Mapping[str, str]
Reader = Callable[[str], str | None]
"""A file of the commit, or None if it has no such file."""

_TAKES_FILES = re.compile(r"\b(?:pytest|jest|vitest|mocha|rspec|bats|node .*--test)\b[^;&|]*$")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
# For a package that is missing, npx would spend a minute looking for the network.
_INSTALLED = 'PATH="$PWD/node_modules/.bin:$PATH"'
_JAVASCRIPT_RUNNERS = {
    r"\bvitest\b": f"{_INSTALLED} vitest run",
    r"\bjest\b": f"{_INSTALLED} jest --ci --coverage=false --runTestsByPath",
    r"\bmocha\b": f"{_INSTALLED} mocha",
    r"\bnode\b[^\n&]* --test\b|\bnode:test\b": "node --test",
}


def command_for(before: Texts, after: Texts, read: Reader, given: str | None) -> str | None:
    """`before` and `after` hold the files among the tests that the commit changed."""
    files = [path for path in after if is_test(path)] or [
        path for path in after if path.endswith((*_JAVASCRIPT, ".rs"))
    ]
    python = [path for path in files if path.endswith(".py")]
    if given:
        narrowed = _python_tests(python, before, after) if "pytest" in given else []
        tests = _quoted(narrowed or files)
        if PLACEHOLDER in given:
            return given.replace(PLACEHOLDER, tests)
        return f"{given} {tests}".strip() if _TAKES_FILES.search(given) else given
    if python:
        return _python(_python_tests(python, before, after), [after[each] for each in python], read)
    for suffixes, manifest, build in (
        (_JAVASCRIPT, "package.json", _javascript),
        ((".go",), "go.mod", _go),
        ((".rs",), "Cargo.toml", _rust),
    ):
        if own := [path for path in files if path.endswith(suffixes)]:
            folder = _nearest(own[0], manifest, read)
            inside = [path.removeprefix(folder) for path in own if path.startswith(folder)]
            clues = [read(folder + manifest) or "", after[own[0]], read(manifest) or ""]
            command = build(inside, clues)
            return f"cd {_quoted([folder])} && {command}" if command and folder else command
    return None


def _quoted(paths: Sequence[str]) -> str:
    return shlex.join(f"./{path}" if path.startswith("-") else path for path in paths)


def _nearest(path: str, manifest: str, read: Reader) -> str:
    """The package that a file is in, ending in a slash unless it is the root."""
    while path := posixpath.dirname(path):
        if read(f"{path}/{manifest}") is not None:
            return f"{path}/"
    return ""


def _python(tests: Sequence[str], sources: Sequence[str], read: Reader) -> str:
    dotted = _quoted([re.sub("/|::", ".", re.sub(r"\.py(?=::|$)", "", test)) for test in tests])
    settings = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini")
    if not any("pytest" in text for text in (*sources, *(read(name) or "" for name in settings))):
        if read("manage.py") is not None:
            return f"python3 manage.py test {dotted}"
        if all("unittest" in source for source in sources):
            return f"python3 -m unittest {dotted}"
    return f"python3 -m pytest -q {_quoted(tests)}"


def _python_tests(paths: Sequence[str], before: Texts, after: Texts) -> list[str]:
    """The test classes and functions that changed, or the whole file if something else did."""
    tests = []
    for path in paths:
        old, new = _definitions(before.get(path, "")), _definitions(after[path])
        changed = [f"{path}::{name}" for name, body in new.items() if old.get(name) != body]
        tests += changed if changed and old else [path]
    return tests


def _definitions(source: str) -> dict[str, str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source).body
    except (SyntaxError, ValueError):
        return {}
    functions = (ast.FunctionDef, ast.AsyncFunctionDef)
    return {
        node.name: ast.dump(node)
        for node in body
        if (isinstance(node, functions) and node.name.startswith("test"))
        or (
            isinstance(node, ast.ClassDef)
            and (node.bases or node.name.startswith("Test"))
            and any(isinstance(each, functions) and each.name[:4] == "test" for each in node.body)
        )
    }


def _javascript(files: Sequence[str], clues: Sequence[str]) -> str | None:
    scripts = re.findall(r'"test[^"]*"\s*:\s*"(?:[^"\\]|\\.)*', clues[0])
    for clue in (*scripts, *clues):
        for sign, command in _JAVASCRIPT_RUNNERS.items():
            if re.search(sign, clue):
                return f"{command} {_quoted(files)}"
    return None


def _go(files: Sequence[str], _clues: Sequence[str]) -> str | None:
    return f"go test {_quoted(sorted({f'./{posixpath.dirname(path)}' for path in files}))}"


def _rust(files: Sequence[str], _clues: Sequence[str]) -> str | None:
    names = [match[1] for path in files if (match := re.fullmatch(r"tests/([\w-]+)\.rs", path))]
    return " --test ".join(["cargo test --offline", *names])

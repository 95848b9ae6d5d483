"""Works out the command that runs the tests which a commit touched, and no others."""

import ast
import posixpath
import re
import shlex
import warnings
from collections.abc import Mapping, Sequence

from woodshed.practice.harvest.commits import is_test
from woodshed.practice.harvest.packages import SCRIPTS, Reader, nearest

PLACEHOLDER = "{tests}"

Texts = Mapping[str, str]

_TAKES_FILES = re.compile(
    r"\b(?:pytest|jest|vitest|mocha|bun test|rspec|bats|node .*--test)\b[^;&|]*$"
)
# For a package that is missing, npx would spend a minute looking for the network.
_INSTALLED = 'PATH="$PWD/node_modules/.bin:$PATH"'
_JAVASCRIPT_RUNNERS = {
    # Packages of a workspace often offer their source under this condition, and need no build.
    r"\bbun[ :]test\b": "bun test --conditions=source",
    r"\bvitest\b": f"{_INSTALLED} vitest run",
    r"\bjest\b": f"{_INSTALLED} jest --ci --coverage=false --runTestsByPath",
    r"\bmocha\b": f"{_INSTALLED} mocha",
    r"\bnode\b[^\n&]* --test\b|\bnode:test\b": "node --test",
}


def command_for(before: Texts, after: Texts, read: Reader, given: str | None) -> str | None:
    """`before` and `after` hold the files among the tests that the commit changed."""
    files = [path for path in after if is_test(path)] or [
        path for path in after if path.endswith((*SCRIPTS, ".rs"))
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
        (SCRIPTS, "package.json", _javascript),
        ((".go",), "go.mod", _go),
        ((".rs",), "Cargo.toml", _rust),
    ):
        if own := [path for path in files if path.endswith(suffixes)]:
            folder = nearest(own[0], manifest, read)
            inside = {
                each.removeprefix(folder): after[each] for each in own if each.startswith(folder)
            }
            command = build(inside, [read(folder + manifest) or "", read(manifest) or ""])
            return f"cd {_quoted([folder])} && {command}" if command and folder else command
    return None


def _quoted(paths: Sequence[str]) -> str:
    return shlex.join(f"./{path}" if path.startswith("-") else path for path in paths)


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


def _javascript(files: Texts, manifests: Sequence[str]) -> str | None:
    """What the tests import says most, then the package's scripts, then what it installs."""
    imports = re.findall(r"""(?:from |require\()["']([^"']+)""", "\n".join(files.values()))
    named = [each for each in imports if each in ("bun:test", "vitest", "node:test")]
    scripts = re.findall(r'"test[^"]*"\s*:\s*"(?:[^"\\]|\\.)*', manifests[0])
    for clue in (*named, *scripts, *manifests):
        for sign, command in _JAVASCRIPT_RUNNERS.items():
            if re.search(sign, clue):
                # To Bun a bare path is a pattern, which other files may match.
                start = "./" if command.startswith("bun") else ""
                return f"{command} {_quoted([start + path for path in files])}"
    return None


def _go(files: Texts, _manifests: Sequence[str]) -> str | None:
    names = re.findall(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\(", "\n".join(files.values()))
    only = ["-run", f"^({'|'.join(dict.fromkeys(names))})$"] if names else []
    packages = sorted({f"./{posixpath.dirname(path)}" for path in files})
    return shlex.join(["go", "test", "-vet=off", *only, *packages])


def _rust(files: Texts, _manifests: Sequence[str]) -> str | None:
    targets = [re.fullmatch(r"tests/([\w-]+)(?:/main)?\.rs", path) for path in files]
    if all(targets):
        return " --test ".join(["cargo test --offline", *(each[1] for each in targets if each)])
    names = re.findall(r"#\[[\w:]*test\b[^{]*?\bfn (\w+)", "\n".join(files.values()))
    return shlex.join(["cargo", "test", "--offline", "--tests", "--", *dict.fromkeys(names)])

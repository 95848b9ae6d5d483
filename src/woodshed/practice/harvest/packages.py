"""Finds the package that a file belongs to, and what that package depends on."""

import posixpath
import shlex
from collections.abc import Callable, Collection, Iterable
from graphlib import CycleError, TopologicalSorter

from woodshed.integrations.nodes import Node
from woodshed.practice.dependencies import JAVASCRIPT, PYTHON

Reader = Callable[[str], str | None]
"""A file of the commit, or None if it has no such file."""

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_LANGUAGES = {
    "JavaScript": (SCRIPTS, JAVASCRIPT),
    "Python": ((".py",), PYTHON),
    "Go": ((".go",), ["go.mod"]),
    "Rust": ((".rs",), ["Cargo.toml"]),
}
"""The endings of each one's files, and the files that list its dependencies."""
_MANAGERS = {"bun.lock": "bun", "bun.lockb": "bun", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}


def languages_of(files: Collection[str]) -> frozenset[str]:
    return frozenset(
        name for name, (ends, _) in _LANGUAGES.items() if any(each.endswith(ends) for each in files)
    )


def nearest(path: str, manifest: str, read: Reader) -> str:
    """The package that a file is in, ending in a slash unless it is the root."""
    while path := posixpath.dirname(path):
        if read(f"{path}/{manifest}") is not None:
            return f"{path}/"
    return ""


def dependencies_of(files: Iterable[str], paths: Collection[str]) -> str | None:
    """The lock file or manifest, among the project's `paths`, that serves these files."""
    for file in files:
        names = next((names for ends, names in _LANGUAGES.values() if file.endswith(ends)), ())
        parts = file.split("/")
        folders = ["/".join([*parts[:depth], ""]) for depth in reversed(range(len(parts)))]
        found = [path for each in folders for name in names if (path := each + name) in paths]
        if found:
            return found[-1] if file.endswith(".rs") else found[0]  # Cargo's is the workspace's.
    return None


def builds_for(file: str, paths: Collection[str], read: Reader) -> str:
    """Commands that build the workspace's packages which a file's package uses, in order."""
    manifests = {
        posixpath.dirname(path): Node(read(path)).decoded
        for path in paths
        if path.endswith("/package.json") and "node_modules/" not in path
    }
    folders = {manifest["name"].text: folder for folder, manifest in manifests.items()}
    own = nearest(file, "package.json", read).rstrip("/")
    uses: dict[str, list[str]] = {}
    pending = [own]
    while pending:
        if (folder := pending.pop()) not in uses:
            manifest = manifests.get(folder) or Node(read("package.json")).decoded
            names = (*manifest["dependencies"].fields, *manifest["devDependencies"].fields)
            uses[folder] = [folders[name] for name in names if name in folders]
            pending += uses[folder]
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError:
        order = list(reversed(uses))
    manager = _MANAGERS.get(posixpath.basename(dependencies_of([file], paths) or ""), "npm")
    return "".join(
        f"(cd {shlex.quote(f'./{folder}')} && {manager} run build)\n"
        for folder in order
        if folder != own and manifests[folder]["scripts"]["build"]
    )

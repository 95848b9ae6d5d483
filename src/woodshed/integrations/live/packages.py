"""Tells which package of a repository a command runs in. The hook imports this, so it is light."""

# ruff: noqa: PTH110, PTH118, PTH120
import os

_MANIFESTS = (
    "package.json deno.json pyproject.toml setup.py go.mod Cargo.toml Gemfile composer.json "
    "mix.exs pom.xml build.gradle build.gradle.kts Package.swift pubspec.yaml Makefile justfile"
).split()


def folder_after(start: str, moves: list[str]) -> str | None:
    """Where some `cd`s lead, or None if only the shell knows."""
    if any(move == "-" or "$" in move for move in moves):
        return None
    return os.path.realpath(os.path.join(start, *map(os.path.expanduser, moves)))


def holds_in(folder: str | None, root: str, evidence: list[str] | None) -> bool:
    """Whether a folder is in the repository, and in the package of an `evidence` folder."""
    if folder is None or not _is_inside(folder, root):
        return False
    theirs = (os.path.normpath(os.path.join(root, each)) for each in evidence or ())
    return not evidence or package_of(folder, root) in {package_of(each, root) for each in theirs}


def package_of(folder: str, root: str) -> str:
    """The nearest folder with a manifest, or else the root."""
    while folder != root and _is_inside(folder, root):
        if any(os.path.exists(os.path.join(folder, name)) for name in _MANIFESTS):
            return folder
        folder = os.path.dirname(folder)
    return root


def _is_inside(folder: str, root: str) -> bool:
    return os.path.join(folder, "").startswith(os.path.join(root, ""))

"""Ties the names in source code and in error messages to indexed files, by their paths alone."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from woodshed.core.graph import CodeFile, Definition

_PACKAGE_FILES = {"__init__", "index", "mod", "lib"}


class Structure:
    def __init__(self, files: Mapping[str, CodeFile]) -> None:
        self.files = files
        self._imports: dict[str, list[str]] = {}

    def imports(self, path: str) -> list[str]:
        """The files of this repository that a file imports."""
        if path not in self._imports:
            file = self.files[path]
            found = {target for name in file.imports for target in self._resolve(file, name)}
            self._imports[path] = sorted(found - {path})
        return self._imports[path]

    def base(self, path: str, name: str) -> tuple[str, Definition] | None:
        """The definition of a base, in the file itself, in what it imports, or beside it in Go."""
        name = re.split(r"\.|::", name)[-1]
        beside = self._go_packages.get(posixpath.dirname(path), [])
        for candidate in (path, *self.imports(path), *beside):
            for definition in self.files[candidate].definitions:
                if definition.name == name and name not in definition.bases:
                    return candidate, definition
        return None

    def locate(self, mentioned: str) -> str | None:
        """The one indexed file that a path in a message means, from whatever folder."""
        if mentioned in self.files:
            return mentioned
        same_name = self._by_name.get(posixpath.basename(mentioned), [])
        inside = [path for path in same_name if mentioned.endswith(f"/{path}") and "/" in path]
        if inside:
            return max(inside, key=len)
        shortened = [path for path in same_name if path.endswith(f"/{mentioned}")]
        return shortened[0] if len(shortened) == 1 else None

    def _resolve(self, file: CodeFile, name: str) -> list[str]:
        folder = posixpath.dirname(file.path)
        if file.language == "go":
            return self._go_package(name)
        for module in _candidates(file, folder, name):
            exact = self._modules.get((_family(file), posixpath.normpath(module)))
            if exact:
                return [exact]
        if file.language == "python" and not name.startswith("."):
            return self._python_module(folder, name)
        return []

    def _python_module(self, folder: str, name: str) -> list[str]:
        """From the top of any source tree. The nearest wins where several have it."""
        for module in _prefixes(name.split("."))[:2]:
            if found := self._importable.get(module):
                return [max(found, key=lambda path: len(posixpath.commonpath([path, folder])))]
        return []

    def _go_package(self, name: str) -> list[str]:
        parts = name.split("/")
        if name in self._go_packages or "." in parts[0] or parts[0] not in _GO_LIBRARY:
            for start in range(len(parts)):
                if found := self._go_packages.get("/".join(parts[start:])):
                    return [path for path in found if not path.endswith("_test.go")]
        return []

    @cached_property
    def _modules(self) -> dict[tuple[str, str], str]:
        """Each file by its path without the suffix, and a package's own file by its folder too."""
        modules: dict[tuple[str, str], str] = {}
        for path, file in self.files.items():
            stem = posixpath.splitext(path)[0]
            modules.setdefault((_family(file), stem), path)
            if posixpath.basename(stem) in _PACKAGE_FILES:
                modules.setdefault((_family(file), posixpath.dirname(stem) or "."), path)
        return modules

    @cached_property
    def _importable(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for (family, module), path in self._modules.items():
            parts = module.split("/")
            for start in range(len(parts)) if family == "python" else ():
                if "/".join([*parts[:start], "__init__.py"]) not in self.files or not start:
                    found["/".join(parts[start:])].append(path)
        return found

    @cached_property
    def _go_packages(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, file in self.files.items():
            if file.language == "go":
                found[posixpath.dirname(path)].append(path)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.files:
            found[posixpath.basename(path)].append(path)
        return found


_GO_LIBRARY = set(
    "archive compress container crypto database debug encoding go hash html image io log math "
    "mime net os path regexp runtime sync testing text time unicode".split()
)
"""The standard library's trees: `net/http` is not a folder of ours called `http`."""


def _family(file: CodeFile) -> str:
    return "javascript" if file.language == "typescript" else file.language


def _prefixes(parts: list[str]) -> list[str]:
    return ["/".join(parts[:length]) for length in range(len(parts), 0, -1)]


def _candidates(file: CodeFile, folder: str, name: str) -> Iterator[str]:
    """The modules that an import names by their place, the most exact first."""
    if file.language == "rust":
        yield from _rust_candidates(file.path, name)
    elif name.startswith(".") and file.language == "python":
        dots = len(name) - len(name.lstrip("."))
        start = posixpath.join(folder, *[".."] * (dots - 1))
        yield from (posixpath.join(start, each) for each in _prefixes(name[dots:].split(".")))
        yield start
    elif name.startswith("."):
        yield posixpath.join(folder, re.sub(r"\.[cm]?[jt]sx?$", "", name))
    elif name.startswith(("@/", "~/")):
        for top in (*_prefixes(folder.split("/")), ""):
            yield posixpath.join(top, name[2:])


def _rust_candidates(path: str, name: str) -> Iterator[str]:
    first, *rest = name.split("::")
    own = re.sub(r"(?:(?:^|/)(?:mod|lib|main))?\.rs$", "", path)
    crate = re.match(r"(?:.*/)?src(?=/)", path)
    starts = {"self": own, "super": posixpath.dirname(own), "crate": crate[0] if crate else ""}
    if first not in starts:
        yield from (posixpath.join(own, each) for each in _prefixes([first, *rest]))
        return
    while rest[:1] == ["super"]:
        starts[first], rest = posixpath.dirname(starts[first]), rest[1:]
    yield from (posixpath.join(starts[first], each) for each in _prefixes(rest))
    yield starts[first]

"""A table between two comments of ours, in a TOML file that belongs to someone else."""

import re
import tomllib
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.placements.base import BasePlacement, FileState, NotedPlacement
from woodshed.core.text import excerpt, one_line


class TomlTable(NotedPlacement, frozen=True, kw_only=True, tag="toml_table"):
    name: str
    body: str
    new_file: bool = True

    @property
    def identity(self) -> object:
        return self.path, self.name, self.body

    def noting(self, state: FileState, live: Sequence[BasePlacement]) -> Self:
        earlier = (e.new_file for e in live if isinstance(e, TomlTable) and e.path == self.path)
        return replace(super().noting(state, live), new_file=next(earlier, state.content is None))

    def add(self, state: FileState) -> FileState:
        content = state.content or b""
        if self._find(content):
            return state
        lines = ["", f"# woodshed:begin {self.name}", *self._lines, "# woodshed:end", ""]
        content += ("\r\n" if b"\r\n" in content else "\n").join(lines).encode()
        try:
            tomllib.loads(content.decode("utf-8-sig"))
        except ValueError as error:
            raise WoodshedError(f"Cannot add [{self.name}] to {self.path}: {error}.") from error
        return FileState(content=content)

    def remove(self, state: FileState) -> FileState:
        if not (found := self._find(state.content or b"")):
            return state
        before, after = found.string[: found.start()], found.string[found.end() :]
        if before and after and not before.endswith(b"\n") and after[0] not in b"\r\n":
            before += b"\n"
        # Codex writes its new tables above a last comment, and so inside our markers.
        content = before + self._split(found)[1] + after
        return self.no_file if self.new_file and not content else FileState(content=content)

    def hand_edit(self, state: FileState) -> str | None:
        if not (found := self._find(state.content or b"")):
            return None
        text = self._split(found)[0].decode(errors="replace").strip()
        return None if text.splitlines() == self._lines else one_line(excerpt(text, 300))

    @property
    def _lines(self) -> list[str]:
        return [f"[{self.name}]", *self.body.split("\n")]

    def _find(self, content: bytes) -> re.Match[bytes] | None:
        block = rb"(?s)(?:\r?\n)?# woodshed:begin %s\r?\n(.*?)# woodshed:end(?:\r?\n)?"
        return re.search(block % re.escape(self.name.encode()), content)

    def _split(self, found: re.Match[bytes]) -> tuple[bytes, bytes]:
        """Our table, and any that follow it."""
        other = re.search(rb"\r?\n\[(?!%s[.\]])" % re.escape(self.name.encode()), found[1])
        cut = other.start() if other else len(found[1])
        return found[1][:cut], found[1][cut:]

"""What a reader may see of the checkout: the instruction files, and what is committed."""

import re
from collections.abc import Set
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from woodshed.core.errors import NotFoundError, UsageError
from woodshed.core.instructions.files import InstructionFile, Loading
from woodshed.core.redaction import redact
from woodshed.core.text import one_line
from woodshed.integrations import git
from woodshed.integrations.agents.instruction_files import instruction_files
from woodshed.loop.diagnose.deep.lines import numbered, paged, quoted, within

_FILE_BYTES = 12_000
_FOUND_BYTES = 5000
_MAX_FILE_BYTES = 1_000_000
_BLAMED = re.compile(r"(?m)^committer-time (\d{1,10})\n(?:[^\t].*\n)*\t(.*)")


@dataclass
class Files:
    """Files come from git, so that no path or link leads to one that is ignored or outside."""

    root: Path | None
    """None if the project's checkout is not at hand."""

    @cached_property
    def _found(self) -> list[InstructionFile]:
        return list(instruction_files(self.root)) if self.root else []

    @property
    def instructions(self) -> dict[str, str]:
        return {each.path: each.text for each in self._found}

    def loaded_by(self, agents: Set[str]) -> dict[str, str]:
        """The instruction files other than skills. Another client's only if these have none."""
        found = [each for each in self._found if each.loading is not Loading.SKILL]
        own = [each for each in found if not agents.isdisjoint(each.agents)]
        return {each.path: each.text for each in own or found}

    @cached_property
    def listing(self) -> list[str]:
        """The top of the checkout, and its skills."""
        skills = (each.path for each in self._found if each.loading is Loading.SKILL)
        return [*self._git("ls-tree", "--name-only", "HEAD").splitlines(), *skills]

    def written(self, path: str) -> dict[int, datetime]:
        """When each line with text was committed, as far as git can tell."""
        blamed = _BLAMED.findall(self._git("blame", "-w", "--line-porcelain", "--", path))
        return {
            number: datetime.fromtimestamp(int(seconds), UTC)
            for number, (seconds, text) in enumerate(blamed, 1)
            if text.strip()
        }

    def instruction_file(self, path: str) -> str:
        if path not in self.instructions:
            known = ", ".join(self.instructions) or "none"
            raise NotFoundError(
                f"{one_line(path, 80)!r} is no instruction file. There are: {known}."
            )
        return self.instructions[path]

    def show(self, path: str, start: int, holding: str) -> str:
        """A file, a folder's names, or the lines under either that hold a text."""
        if self.root is None:
            raise UsageError("The checkout of this project is not at hand.")
        if "\0" in path + holding:
            raise UsageError("Neither `path` nor `holding` can hold a null character.")
        path = path.strip().removeprefix("./").strip("/")
        path = "" if path == "." else path
        if holding:
            return self._holding(path, one_line(holding, 300))
        if path in self.instructions:
            return _from_line(self.instructions[path], start)
        name = f"HEAD:{path}"
        kind = self._git("cat-file", "-t", name).strip()
        if kind == "tree":
            names = self._git("ls-tree", "--name-only", name).splitlines()
            listed = [quoted(each, 200) for each in names]
            return " ".join(paged(listed, start - 1, _FOUND_BYTES, "start", 1))
        if kind != "blob":
            return f"{quoted(path, 200)} is not committed."
        if int(self._git("cat-file", "-s", name) or 0) > _MAX_FILE_BYTES:
            raise UsageError(f"{quoted(path, 200)} is too large to show. Give `holding`.")
        return _from_line(self._git("cat-file", "blob", name), start)

    def _holding(self, path: str, text: str) -> str:
        only = [f":(literal){path}"] if path else []
        found = self._git("grep", "-IniF", "-e", text, "HEAD", "--", *only).split("\n")[:-1]
        lines = [quoted(redact(each[:2000]).removeprefix("HEAD:"), 240) for each in found[:500]]
        return "\n".join(within(_FOUND_BYTES, lines, "lines")) or "No committed line holds that."

    def _git(self, *arguments: str) -> str:
        said = self.root and git.output(self.root, "-c", "core.quotePath=false", *arguments)
        return (said or b"").decode(errors="replace")


def _from_line(text: str, start: int) -> str:
    shown = within(_FILE_BYTES, numbered(text, 1000, start), 'lines. Give "start" to read on')
    return "\n".join(shown) or "There is no text from that line on."

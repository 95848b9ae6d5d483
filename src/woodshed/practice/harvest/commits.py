"""Reads a project's commits, and tells tests from the code that they test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.integrations import git

_TEST_NAME = re.compile(
    r"(?:^|/)(?:test_[^/]*|tests\.py|[^/]*(?:_test|_spec|\.test|\.spec|[a-z]Tests?)\.\w+"
    r"|[^/]*\.bats)$"
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|testing|spec|__tests__|__snapshots__|testdata)/")
_PROSE = re.compile(
    r"(?i)\.(?:md|rst|adoc|txt)$|^(?:docs?|examples?|\.github|\.changeset|\.woodshed)/"
    r"|(?:^|/)(?:changelog|changes|news|history|authors|license)$"
)
_SUBMODULE = "160000"


def is_test(path: str) -> bool:
    return bool(_TEST_NAME.search(path))


def belongs_to_tests(path: str) -> bool:
    """Tests, and the fixtures and helpers that live with them."""
    return is_test(path) or bool(_TEST_FOLDER.search(path)) or path.endswith("conftest.py")


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str | None
    message: str
    paths: tuple[str, ...]
    moves_submodule: bool

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def tests(self) -> list[str]:
        return [path for path in self.paths if belongs_to_tests(path)]

    @property
    def others(self) -> list[str]:
        return [path for path in self.paths if not belongs_to_tests(path)]

    @property
    def code(self) -> list[str]:
        return [path for path in self.others if not _PROSE.search(path)]


def head_of(repository: Path) -> str | None:
    try:
        return git.run(repository, "rev-parse", "--verify", "HEAD^{commit}").decode().strip()
    except WoodshedError:
        return None


def recent_commits(repository: Path, count: int) -> Iterator[Commit]:
    """Newest first, without merges."""
    options = ["--no-merges", "--no-renames", "--no-show-signature", "--encoding=UTF-8", "--raw"]
    # No field is empty, so an empty one can mark where a commit starts.
    shape = ["-z", "--format=%x00%x00%H %P%n%B", f"--max-count={count}"]
    log = git.run(repository, "log", *options, *shape, "HEAD", "--").decode(errors="replace")
    for record in filter(None, re.split("\0{2,}", log)):
        header, *fields = record.strip("\0").split("\0")
        ids, _, message = header.partition("\n")
        commit, *parents = ids.split()
        yield Commit(
            id=commit,
            parent=next(iter(parents), None),
            message=message.strip(),
            paths=tuple(path for path in fields[1::2] if not path.startswith(".woodshed/")),
            moves_submodule=any(_SUBMODULE in change[:16] for change in fields[::2]),
        )

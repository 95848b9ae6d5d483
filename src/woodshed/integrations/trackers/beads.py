"""Beads, through `bd`. Its `issues.jsonl` is only an export, so it is neither read nor written."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from woodshed.core.errors import WoodshedError
from woodshed.core.findings import Severity
from woodshed.core.records import Record
from woodshed.core.trackers import Issue, IssueDraft
from woodshed.integrations.trackers.program import ask

T = TypeVar("T")

_PRIORITIES = {Severity.HIGH: "1", Severity.MEDIUM: "2", Severity.LOW: "3"}
_MENTION = re.compile(r"\bbd (update|close|show) ([A-Za-z][\w-]*-[\w.]*\w)")
_MAX_TITLE_BYTES = 500


class _Bead(Record, frozen=True, kw_only=True):
    id: str
    status: str = "open"
    description: str | None = None
    external_ref: str | None = None

    @property
    def issue(self) -> Issue:
        return Issue(id=self.id, closed=self.status == "closed")


class BeadsTracker:
    name = "beads"
    publishes = False

    def is_used_in(self, root: Path) -> bool:
        return (root / ".beads").is_dir()

    def find(self, root: Path, marker: str) -> Issue | None:
        for bead in _everything(root):
            if marker == bead.external_ref or marker in (bead.description or ""):
                return bead.issue
        return None

    def has(self, root: Path, issue_id: str) -> bool:
        return any(bead.id == issue_id for bead in _everything(root))

    def mentions(self, commands: Iterable[str]) -> list[str]:
        votes: Counter[str] = Counter()
        for command in commands:
            for verb, issue_id in _MENTION.findall(command):
                votes[issue_id] += 1 if verb == "show" else 5
        return [issue_id for issue_id, _ in votes.most_common()]

    def create(self, root: Path, draft: IssueDraft) -> Issue:
        title = draft.title.encode()[:_MAX_TITLE_BYTES].decode(errors="ignore")
        arguments = [
            f"--title={title}",
            "--body-file=-",
            "--type=task",
            f"--priority={_PRIORITIES[draft.severity]}",
            f"--labels={','.join(draft.tags)}",
            f"--external-ref={draft.marker}",
        ]
        if draft.discovered_from:
            arguments.append(f"--deps=discovered-from:{draft.discovered_from}")
        return _bd(root, ["create", *arguments], _Bead, draft.body).issue


def _everything(root: Path) -> list[_Bead]:
    return _bd(root, ["list", "--all", "--limit", "0"], list[_Bead])


def _bd(root: Path, arguments: list[str], reply: type[T], given: str = "") -> T:
    how_to_get = "Install Beads, and run `bd init` in the repository."
    data: Any = ask(root, ["bd", *arguments, "--json"], object, how_to_get, given)
    if isinstance(data, dict) and "schema_version" in data and "data" in data:
        data = data["data"]
    try:
        return msgspec.convert([] if data is None else data, reply)
    except msgspec.ValidationError as error:
        raise WoodshedError(
            f"`bd {arguments[0]}` answered with something unexpected: {error}."
        ) from error

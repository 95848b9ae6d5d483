"""The records under `.woodshed/fixes`, which tell every clone what is applied.

Each fix has a file of its own, so that branches merge. A record may come from a stranger: it is
data, and can point only at the sorts of file that a fix is written to.
"""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec.structs import fields, replace

from woodshed.core.components import Component, Lesson
from woodshed.core.errors import WoodshedError
from woodshed.core.placements import BlockLine, JsonEntry, OwnFile, Placement, Rewrite
from woodshed.core.proposals import Author
from woodshed.core.records import Record
from woodshed.integrations.documents import read_document
from woodshed.store.installations import Installation

FOLDER = ".woodshed/fixes"
_MAX_BYTES = 1024 * 1024
_NAME = re.compile(r"\w[\w-]{0,63}")


class FixRecord(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    proposal: str
    reason: str
    fix: Component
    author: Author
    applied_at: Annotated[datetime, msgspec.Meta(tz=True)]
    finding: str | None = None
    needs: tuple[str, ...] = ()
    """The files and scripts that it names, and that the repository had."""
    until: tuple[str, ...] = ()
    """Those for want of which the mistake happened."""
    files: tuple[Placement, ...]


def is_private(path: str) -> bool:
    """As `settings.local.json` and `CLAUDE.local.md` are: not for git."""
    return ".local." in Path(path).name


def can_record(component: Component, placements: Sequence[Placement], root: Path) -> bool:
    named = component.shared and _NAME.fullmatch(component.id)
    return bool(named and placements and all(_is_allowed(each, root) for each in placements))


def file_of(record: FixRecord, root: Path) -> OwnFile:
    path = root / FOLDER / f"{record.fix.id}.json"
    if not path.resolve().is_relative_to(root):
        raise WoodshedError(f"{root / FOLDER} leads outside this repository. Make it a folder.")
    data = _without_defaults(record)
    data["fix"] = _without_defaults(record.fix)
    data["files"] = [_written(each, root) for each in record.files]
    return _own_file(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def file_in(installation: Installation) -> OwnFile | None:
    return next((e for e in installation.added if isinstance(e, OwnFile) and is_record(e)), None)


def is_record(placement: Placement) -> bool:
    return Path(placement.path).parent.match(FOLDER)


def read_all(root: Path) -> tuple[list[tuple[FixRecord, OwnFile]], dict[str, str]]:
    """The sound records, each with its file, and by path what is wrong with the others."""
    sound, faults = [], {}
    for path in sorted((root / FOLDER).glob("*.json")):
        try:
            sound.append(_read(path, root))
        except (WoodshedError, OSError, ValueError, RuntimeError) as error:
            faults[str(path)] = str(error)
    return sound, faults


def by_proposal(root: Path) -> dict[str, FixRecord]:
    return {record.proposal: record for record, _ in read_all(root)[0]}


def _read(path: Path, root: Path) -> tuple[FixRecord, OwnFile]:
    if not path.resolve().is_relative_to(root) or not path.is_file():
        raise ValueError("it is no file of this repository")
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError("it is larger than 1 MiB")
    text = read_document(path)
    if re.search(r"(?m)^<{7} ", text):
        raise ValueError("it has a merge conflict")
    data = json.loads(text)
    for each in data.get("files") or () if isinstance(data, dict) else ():
        if isinstance(each, dict) and each.get("kind") == "block_line":
            each.update(id="", text="")
    record = msgspec.convert(data, FixRecord)
    files = tuple(_located(each, record.fix, root) for each in record.files)
    if not _NAME.fullmatch(record.proposal) or path.stem != record.fix.id:
        raise ValueError("its ids do not match its name")
    if not can_record(record.fix, files, root):
        raise ValueError("it names a kind of fix or a file that no record may name")
    return replace(record, files=files), _own_file(path, text)


def _own_file(path: Path, text: str) -> OwnFile:
    return OwnFile(path=str(path), text=text, new_folders=len(Path(FOLDER).parts))


def _written(placement: Placement, root: Path) -> dict[str, Any]:
    data = _without_defaults(placement)
    data["path"] = Path(placement.path).relative_to(root).as_posix()
    if isinstance(placement, BlockLine):  # The lesson's words stand once, under `fix`.
        del data["id"], data["text"]
    if isinstance(placement, OwnFile):  # What it replaced may never have been committed.
        data.pop("previous", None)
    return data


def _without_defaults(value: Record) -> dict[str, Any]:
    usual = {each.name for each in fields(value) if getattr(value, each.name) == each.default}
    return {key: each for key, each in msgspec.to_builtins(value).items() if key not in usual}


def _located(placement: Placement, fix: Component, root: Path) -> Placement:
    """In this checkout, and without any text of its own that a rollback would write."""
    placement = replace(placement, path=str((root / placement.path).resolve()))
    match placement:
        case BlockLine():
            return replace(placement, id=fix.id, text=fix.text if isinstance(fix, Lesson) else "")
        case OwnFile():
            return replace(placement, previous=None)
        case JsonEntry():
            value, previous = json.loads(placement.value), placement.previous
            return replace(
                placement,
                previous=previous if previous and json.loads(previous) == value else None,
                empty=tuple((keys, _space(inside)) for keys, inside in placement.empty),
                blank=placement.blank and _space(placement.blank),
            )
    return placement


def _space(text: str) -> str:
    return "" if text.strip(" \t\r\n\ufeff") else text


def _is_allowed(placement: Placement, root: Path) -> bool:
    path = Path(placement.path)
    parts = path.relative_to(root).parts if path.is_relative_to(root) else ()
    if not parts or ".git" in map(str.lower, parts) or is_private(placement.path):
        return False
    match placement:
        case BlockLine():
            return True
        case Rewrite():
            return path.suffix.lower() in (".md", ".mdc")
        case JsonEntry():
            return placement.in_list and "woodshed-hook" in placement.value
        case OwnFile():
            return (parts[0] == ".woodshed" or "skills" in parts) and not is_record(placement)
    return False

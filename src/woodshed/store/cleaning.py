"""Takes out of a store the secrets that earlier rules let in.

The key that asks for it goes last, so a cleaning that is killed starts again at the next opening.
"""

import logging
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Table, bindparam, select, tuple_

from woodshed.core.redaction import MARK, Known, names_a_secret, redact, remembering
from woodshed.integrations.files import write_atomically
from woodshed.store import installations, key_values, transcripts
from woodshed.store.catalogue import tables
from woodshed.store.connection import CLEANING, Database
from woodshed.store.schema import encode

_CHUNK_ROWS = 2000
_REFERENCES = frozenset(
    "id run event native_id parent digest sha256 project projects profile transcript pointer "
    "folder root at".split()
)
"""Fields by which records find each other."""
_SEEN = frozenset(
    "events feedback findings interactions journal model_calls remarks reports root_causes runs "
    "scans tool_calls".split()
)
"""These hold what was seen, or quote it, and no bytes."""
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?")
_FROM_A_TOOL = ("arguments", "data", "context")
_CACHES = ("last-report.json", "recall-*.db*", "import-*")
_log = logging.getLogger(__name__)


def clean(store: Database, files: bool) -> None:
    """With `files`, also the caches and logs in the data folder."""
    with store.read() as db:
        if not key_values.get(db, CLEANING):
            return
        installed = installations.everything(db)
    with remembering(Known()) as known:
        _clean_tables(store, lambda _text: True)
        if files:
            _clean_files(store.folder)
        if known.values:  # For a secret that stood bare before it was met with its name.
            _clean_tables(store, known.may_be_in)
    with store.write() as db:
        # A reader's state holds text too. Without it, a file that grows is read from its start.
        db.execute(transcripts.table.update().values(cursor=None))
        changed = [each for each in installed if each != installations.get(db, each.proposal)]
    for each in changed if files else ():
        _log.warning(
            "The fix %s holds what looks like a secret. Take it out of %s, and change the secret.",
            each.proposal,
            ", ".join(sorted({placement.path for placement in each.added})),
        )
    if store.reclaim():
        with store.write() as db:
            key_values.remove(db, CLEANING)


def _clean_tables(store: Database, suspect: Callable[[str], bool]) -> None:
    for table in tables():
        if "body" in table.c and table.name != "tokens":
            for rows in _pages(store, table):
                _clean_rows(store, table, [row for row in rows if _is_suspect(row, suspect)])


def _is_suspect(row: dict[str, Any], suspect: Callable[[str], bool]) -> bool:
    return isinstance(row["body"], str) and suspect(row["body"])


def _pages(store: Database, table: Table) -> Iterator[list[dict[str, Any]]]:
    keys = list(table.primary_key)
    query = first = select(table).order_by(*keys).limit(_CHUNK_ROWS)
    while True:
        with store.read() as db:
            rows = [dict(row) for row in db.execute(query).mappings()]
        if not rows:
            return
        yield rows
        query = first.where(tuple_(*keys) > tuple_(*(rows[-1][key.name] for key in keys)))


def _clean_rows(store: Database, table: Table, rows: list[dict[str, Any]]) -> None:
    changes, clean_text = [], redact if table.name in _SEEN else _redact_unless_bytes
    for row in rows:
        if (body := _clean_json(row["body"], clean_text)) == row["body"]:
            continue
        change = {f"old_{key.name}": row[key.name] for key in table.primary_key}
        change |= {"old_body": row["body"], "body": body}
        if "command" in row:  # The column is cut short, perhaps in the middle of a secret.
            whole = msgspec.json.decode(body).get("command")
            change["command"] = row["command"] and whole and whole[: len(row["command"]) + 100]
        changes.append(change)
    if changes:
        same = [
            each == bindparam(f"old_{each.name}") for each in (*table.primary_key, table.c.body)
        ]
        with store.write() as db:
            db.execute(table.update().where(*same), changes)


def _redact_unless_bytes(text: str) -> str:
    """JSON holds bytes as base64, which looks as random as a key."""
    return text if _BASE64.fullmatch(text) else redact(text)


def _clean_json(text: str, clean_text: Callable[[str], str] = redact) -> str:
    try:
        value = msgspec.json.decode(text)
    except msgspec.DecodeError:  # A full disk leaves half a line.
        return redact(text)
    cleaned = _clean_value(value, clean_text)
    return text if cleaned == value else encode(cleaned)


def _clean_value(value: Any, clean_text: Callable[[str], str], from_a_tool: bool = False) -> Any:
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, list):
        return [_clean_value(each, clean_text, from_a_tool) for each in value]
    if not isinstance(value, dict):
        return value
    cleaned = {}
    for key, item in value.items():
        if isinstance(item, str) and from_a_tool and names_a_secret(key):
            cleaned[key] = MARK
        elif key in _REFERENCES and not from_a_tool and not isinstance(item, dict):
            cleaned[key] = item
        else:
            inside = from_a_tool or (key in _FROM_A_TOOL and isinstance(item, dict))
            cleaned[key] = _clean_value(item, clean_text, inside)
    return cleaned


def _clean_files(data: Path) -> None:
    for path in (path for pattern in _CACHES for path in data.glob(pattern)):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    _clean_lines(data, "commands*.jsonl", _clean_json)
    _clean_lines(data, "live/*.jsonl", _clean_json)
    _clean_lines(data, "logs/*", redact)


def _clean_lines(data: Path, pattern: str, clean_line: Callable[[str], str]) -> None:
    for path in filter(Path.is_file, data.glob(pattern)):
        text = path.read_bytes().decode(errors="replace")
        if (cleaned := "\n".join(map(clean_line, text.split("\n")))) != text:
            write_atomically(path, cleaned.encode())

"""Gives OpenCode's rows the shape of its export. Only sessions, messages and parts are opened.

Version 2 copies the old sessions into new tables, and leaves the old ones. A message that is in
both is read from the old, since its parts have no ids in the new.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from woodshed.core.errors import WoodshedError
from woodshed.core.machine import Machine
from woodshed.integrations.nodes import Node, parse
from woodshed.integrations.sqlite_files import columns, read_only


def locations(machine: Machine) -> list[Path]:
    folder = machine.folder("XDG_DATA_HOME", ".local/share") / "opencode"
    if named := machine.environment.get("OPENCODE_DB"):
        return [folder / named]
    return [folder / "opencode.db", *sorted(folder.glob("opencode-*.db"))]


def has_sessions(path: Path) -> bool:
    with read_only(path) as db:
        return bool(_tables(db))


def is_version_2(machine: Machine) -> bool:
    """Whether it has been used here."""
    for path in filter(Path.is_file, locations(machine)):
        with suppress(WoodshedError), read_only(path) as db:
            if "session_v2" in _tables(db):
                return True
    return False


def sessions(
    path: Path, known: Mapping[str, str], problems: list[str]
) -> Iterator[tuple[Node, str | None, Iterator[Node]]]:
    """Each session whose version is not the known one: its info, that version, its messages."""
    with read_only(path) as db:
        tables, versions = _tables(db), defaultdict[str, str](str)
        for table in (each for each in tables.values() if "time_updated" in columns(db, each)):
            query = f"SELECT session_id, count(*) || ':' || max(time_updated) FROM {table}"
            for session_id, version in db.execute(query + " GROUP BY session_id"):
                versions[session_id] += version or ""
        rows = {
            row["id"]: dict(row) for each in tables for row in db.execute(f"SELECT * FROM {each}")
        }
        for session_id, row in rows.items():
            session = Node(row | {"parentID": row.get("parent_id")})
            version = versions.get(session_id) or None
            if version is None or version != known.get(session_id):
                yield session, version, _messages(db, tables, session, problems)


def _tables(db: sqlite3.Connection) -> dict[str, str]:
    """Each table of sessions, with that of its messages."""
    tables = {}
    if {"message_id", "data"} <= columns(db, "part") and "id" in columns(db, "session"):
        tables["session"] = "message"
    if {"seq", "data"} <= columns(db, "session_message") and "id" in columns(db, "session_v2"):
        tables["session_v2"] = "session_message"
    return tables


def _messages(
    db: sqlite3.Connection, tables: Mapping[str, str], session: Node, problems: list[str]
) -> Iterator[Node]:
    def record(row: sqlite3.Row) -> dict[str, Any]:
        try:
            return Node(parse(row["data"] or "")).fields | {"id": row["id"]}
        except (ValueError, TypeError, RecursionError):
            problems.append("a row that is not valid JSON")
            return {}

    def rows(table: str, order: str) -> Iterator[sqlite3.Row]:
        if table in tables.values():
            query = f"SELECT * FROM {table} WHERE session_id = ? AND coalesce(time_created, 0) >= ?"
            yield from db.execute(f"{query} ORDER BY {order}", (session["id"].text, since))

    # A fork opens with copies of its parent's messages, under new ids but with the old times.
    forked = session["fork_session_id"] or "(fork #" in session["title"].text
    since = (session["time_created"].integer or 0) if forked else 0
    old = set()
    for row in rows("message", "time_created, id"):
        old.add(row["id"])
        query = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id"
        yield Node({"info": record(row), "parts": [*map(record, db.execute(query, (row["id"],)))]})
    for row in rows("session_message", "seq"):
        if row["id"] not in old:
            yield Node(record(row) | {"type": row["type"]})

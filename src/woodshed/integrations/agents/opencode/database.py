"""Gives OpenCode's rows the shape of its export. Only sessions, messages and parts are opened."""

import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from woodshed.integrations.agents.nodes import Node, parse
from woodshed.integrations.sqlite_files import read_only


def has_sessions(path: Path) -> bool:
    with read_only(path) as db:
        return {"message_id", "data"} <= _columns(db, "part") and "id" in _columns(db, "session")


def sessions(
    path: Path, known: Mapping[str, str], problems: list[str]
) -> Iterator[tuple[Node, str | None, Iterator[Node]]]:
    """Each session whose version is not the known one: its info, that version, its messages."""
    with read_only(path) as db:
        versions = {}
        if "time_updated" in _columns(db, "message"):
            query = "SELECT session_id, count(*) || ':' || max(time_updated) FROM message"
            versions = {row[0]: row[1] for row in db.execute(query + " GROUP BY session_id")}
        for row in db.execute("SELECT * FROM session"):
            session = Node(dict(row) | {"parentID": dict(row).get("parent_id")})
            version = versions.get(row["id"])
            if version is None or version != known.get(row["id"]):
                yield session, version, _messages(db, session, problems)


def _messages(db: sqlite3.Connection, session: Node, problems: list[str]) -> Iterator[Node]:
    def record(row: sqlite3.Row) -> dict[str, Any]:
        try:
            return Node(parse(row["data"] or "")).fields | {"id": row["id"]}
        except (ValueError, TypeError, RecursionError):
            problems.append("a row that is not valid JSON")
            return {}

    # A fork opens with copies of its parent's messages, under new ids but with the old times.
    forked = "(fork #" in session["title"].text
    since = (session["time_created"].integer or 0) if forked else 0
    messages = db.execute(
        "SELECT id, data FROM message WHERE session_id = ? AND coalesce(time_created, 0) >= ?"
        " ORDER BY time_created, id",
        (session["id"].text, since),
    )
    for row in messages:
        parts = db.execute("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", (row[0],))
        yield Node({"info": record(row), "parts": [record(part) for part in parts]})


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {row[0] for row in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}

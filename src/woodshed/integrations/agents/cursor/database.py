"""Lists the conversations in the editor's `state.vscdb`. Only their own keys are opened."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from woodshed.core.errors import WoodshedError
from woodshed.core.records import fingerprint
from woodshed.integrations.agents.json_records import load_document
from woodshed.integrations.nodes import Node, parse
from woodshed.integrations.sqlite_files import columns, read_only

_OPEN_BUBBLES = 5


@dataclass(frozen=True)
class Conversation:
    id: str
    version: str
    parent: str
    folder: str
    started: Node
    bubbles: Iterator[Node]
    """Its messages and calls, in order."""


def has_conversations(path: Path) -> bool:
    with read_only(path) as db:
        return {"key", "value"} <= columns(db, "cursorDiskKV")


def conversations(
    path: Path, known: Mapping[str, str], problems: list[str]
) -> Iterator[Conversation]:
    """Those whose version is not the known one."""

    def value(raw: bytes | str | None) -> Node:
        try:
            return Node(parse(raw) if raw else None)
        except (ValueError, TypeError, RecursionError):
            problems.append("a row that is not valid JSON")
            return Node(None)

    def bubbles(db: sqlite3.Connection, name: str, headers: list[Node]) -> Iterator[Node]:
        for header in headers:
            key = f"bubbleId:{name}:{header['bubbleId'].text}"
            for row in db.execute("SELECT value FROM cursorDiskKV WHERE key = ?", (key,)):
                yield value(row[0])

    with read_only(path) as db:
        query = "SELECT key, value FROM cursorDiskKV WHERE key > ? AND key < ?"
        heads, folders = {}, None
        if {"composerId", "value"} <= columns(db, "composerHeaders"):
            heads = dict(db.execute("SELECT composerId, value FROM composerHeaders").fetchall())
        for key, raw in db.execute(query, ("composerData:", "composerData;")):
            name, data = key.partition(":")[2], value(raw)
            # A result comes later than its call, and changes only the bubble.
            headers = list(data["fullConversationHeadersOnly"])
            ending = [each.value for each in bubbles(db, name, headers[-_OPEN_BUBBLES:])]
            version = fingerprint(len(raw or ""), data["lastUpdatedAt"].value, ending)
            if version == known.get(name):
                continue
            data = Node(value(heads.get(name)).fields | data.fields)
            folder = data["workspaceIdentifier"]["uri"]["fsPath"].text
            if not folder:
                folders = dict(_listed_folders(path)) if folders is None else folders
                folder = folders.get(name) or data["trackedGitRepos"].first["repoPath"].text
            parent = data["subagentInfo"]["parentComposerId"].text
            # Older versions keep them inside the conversation.
            found = chain(data["conversation"], bubbles(db, name, headers))
            yield Conversation(name, version, parent, folder, data["createdAt"], found)


def _listed_folders(path: Path) -> Iterator[tuple[str, str]]:
    """In older versions, each workspace lists its conversations in a database of its own."""
    for place in path.parent.parent.glob("workspaceStorage/*/workspace.json"):
        with suppress(OSError, ValueError, TypeError, WoodshedError):
            folder = url2pathname(urlparse(load_document(place)["folder"].text).path)
            with read_only(place.with_name("state.vscdb")) as db:
                query = "SELECT value FROM ItemTable WHERE key = 'composer.composerData'"
                rows = db.execute(query).fetchall()
            for row in rows:
                listed = Node(parse(row[0]))["allComposers"]
                yield from ((each["composerId"].text, folder) for each in listed)

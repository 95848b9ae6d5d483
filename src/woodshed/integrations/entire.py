"""Lists the transcripts that Entire has committed to a repository, and reads them from git.

A checkpoint has a folder for each session, with `metadata.json` and the transcript so far, which
may be cut into chunks. Checkpoints are on one branch or, in newer versions, under a ref each.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.core.records import parse_time
from woodshed.integrations import git
from woodshed.integrations.nodes import Node, parse

BRANCH = "entire/checkpoints/v1"
MAX_BYTES = 1024**3

_REFS = (f"refs/heads/{BRANCH}", f"refs/remotes/*/{BRANCH}", "refs/entire/checkpoints")
_CHUNK = re.compile(r"full\.(?:jsonl|log)(?:\.\d+)?")
_SECONDS = 300


@dataclass(frozen=True)
class Snapshot:
    """A session's transcript, as one checkpoint has it."""

    root: Path
    session: str
    at: datetime | None
    author: str | None
    """None for this clone's own user."""
    blobs: tuple[str, ...]
    size: int

    def read(self) -> bytes:
        if self.size > MAX_BYTES:
            raise WoodshedError(f"a transcript of over {MAX_BYTES >> 30} GB")
        chunks = [_git(self.root, "cat-file", "blob", blob) for blob in self.blobs]
        if len(chunks) > 1 and (whole := _one_document(chunks)):
            return whole
        return b"\n".join(chunks)


def refs(root: Path) -> list[str]:
    """Those that hold checkpoints, local or remote-tracking."""
    listed = git.output(root, "for-each-ref", "--format=%(objectname)", *_REFS) or b""
    return sorted(set(listed.decode().split()))


def snapshots(root: Path) -> tuple[list[Snapshot], int]:
    """The longest of each session, and how many sessions have none whole in this clone."""
    commits = refs(root)
    if not commits:
        return [], 0
    folders = list(_folders(root, commits))
    sizes = _sizes(root, commits, {blob for about, blobs in folders for blob in (about, *blobs)})
    described = dict(_contents(root, {about for about, _ in folders if about in sizes}))
    authors = _authors(root, commits)
    longest: dict[str, Snapshot] = {}
    sessions = set()
    for about, blobs in folders:
        metadata = _decoded(described.get(about, b""))
        session = re.sub(r"[^\w-]+", "-", metadata["session_id"].text)[:200]
        if about in sizes and not session:
            continue
        sessions.add(session or about)
        if session and all(blob in sizes for blob in blobs):
            size, at = sum(map(sizes.__getitem__, blobs)), parse_time(metadata["created_at"].value)
            if session not in longest or size > longest[session].size:
                longest[session] = Snapshot(root, session, at, authors.get(session), blobs, size)
    return [each for each in longest.values() if each.size], len(sessions - longest.keys())


def _folders(root: Path, commits: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The blobs of each snapshot: its metadata, and its chunks in order."""
    empty = _git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()
    trees = _lines(root, "rev-list", "--no-walk", "--format=%T", "--stdin", given=commits)
    pairs = [f"{empty} {tree}" for tree in trees if not tree.startswith("commit ")]
    folders: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    tree = ""
    # Against the empty tree, one process lists any number of trees.
    for line in _lines(root, "diff-tree", "-r", "--no-renames", "--stdin", given=pairs):
        entry, _, path = line.partition("\t")
        if path:
            folder, name = posixpath.split(path)
            folders[tree, folder][name] = entry.split()[3]
        else:
            tree = line
    for files in folders.values():
        chunks = sorted(filter(_CHUNK.fullmatch, files))
        if chunks and "metadata.json" in files:
            yield files["metadata.json"], tuple(files[name] for name in chunks)


def _sizes(root: Path, commits: list[str], blobs: set[str]) -> dict[str, int]:
    """Of those that are here. In a partial clone, to ask for another would be to fetch it."""
    options = ("--objects", "--no-object-names", "--no-walk", "--missing=allow-any", "--stdin")
    present = blobs.intersection(_lines(root, "rev-list", *options, given=commits))
    rows = map(str.split, _lines(root, "cat-file", "--batch-check", given=present))
    return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}


def _contents(root: Path, blobs: Collection[str]) -> Iterator[tuple[str, bytes]]:
    printed, start = _git(root, "cat-file", "--batch", given=blobs), 0
    while start < len(printed):
        body = printed.index(b"\n", start) + 1
        blob, _, size = printed[start:body].decode().split()
        start = body + int(size) + 1
        yield blob, printed[body : start - 1]


def _authors(root: Path, commits: list[str]) -> dict[str, str]:
    """By session, for those that someone else committed."""
    own = (git.output(root, "config", "user.email") or b"").decode(errors="replace").strip()
    layout = "--format=%ae%x00%an%x00%(trailers:key=Entire-Session,valueonly,separator=%x00)"
    authors: dict[str, str] = {}
    for line in _lines(root, "rev-list", layout, "--stdin", given=commits):
        email, _, rest = line.partition("\0")
        name, *sessions = rest.split("\0")
        if email.lower() != own.lower():
            known = name if name != "Unknown" else email.partition("@")[0].rpartition("+")[2]
            authors |= dict.fromkeys(sessions, known)
    return authors


def _one_document(chunks: list[bytes]) -> bytes | None:
    """A transcript that is one document is cut into documents, each with some of its messages."""
    if not (first := _decoded(chunks[0]))["messages"]:
        return None
    messages = [each.value for chunk in chunks for each in _decoded(chunk)["messages"]]
    return json.dumps(first.fields | {"messages": messages}, indent=0).encode()


def _decoded(content: bytes) -> Node:
    try:
        return Node(parse(content))
    except (ValueError, RecursionError):
        return Node(None)


def _lines(root: Path, *arguments: str, given: Collection[str]) -> list[str]:
    printed = _git(root, *arguments, given=given).decode(errors="replace")
    return [line for line in printed.split("\n") if line]


def _git(root: Path, *arguments: str, given: Collection[str] = ()) -> bytes:
    lines = "".join(f"{each}\n" for each in given).encode()
    printed = git.output(root, *arguments, given=lines, seconds=_SECONDS)
    if printed is None:
        raise WoodshedError(f"`git {arguments[0]}` failed; this clone may lack part of {BRANCH}")
    return printed

"""The index behind `recall`: a cache in a file of its own, so that no backup or server holds it.

A term's postings lie in order of weight, and a search reads a fixed number of them, the rarest
terms first. So its cost does not grow with the profile.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import msgspec

from woodshed.core.components import Component
from woodshed.core.errors import WoodshedError
from woodshed.core.recall import Memory, memories_of, rarity
from woodshed.core.records import fingerprint

FILE_NAME = "recall-1.db"
"""The number changes with the tables, and with how terms are made."""

_POSTINGS = 1200
_CANDIDATES = 40
_TERMS = 24
_TABLES = """
CREATE TABLE IF NOT EXISTS profiles (name TEXT PRIMARY KEY, stamp TEXT, total INTEGER);
CREATE TABLE IF NOT EXISTS memories (
    number INTEGER PRIMARY KEY, profile TEXT, digest TEXT, body BLOB);
CREATE TABLE IF NOT EXISTS terms (
    profile TEXT, term TEXT, holders INTEGER, PRIMARY KEY (profile, term)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS postings (
    profile TEXT, term TEXT, weight REAL, memory INTEGER,
    PRIMARY KEY (profile, term, weight DESC, memory)) WITHOUT ROWID;
"""
_BEST_POSTINGS = """SELECT * FROM (
    SELECT memory, weight * ? AS score FROM postings WHERE profile = ? AND term = ?
    ORDER BY weight DESC LIMIT ?)"""
_decode = msgspec.json.Decoder(Memory).decode


class Found(NamedTuple):
    memories: list[Memory]
    holders: Counter[str]
    total: int


class RecallIndex:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._turn = Lock()
        self._db: sqlite3.Connection | None = None

    def search(
        self,
        profile: str,
        stamp: str,
        load: Callable[[], Iterable[Component]],
        terms: Iterable[str],
    ) -> Found:
        """The likeliest matches. `load` is called only if `stamp` is not the one indexed."""
        with self._turn:
            try:
                self._db = db = self._db or _open(self._path)
                with db:
                    db.execute("BEGIN")
                    query = "SELECT total FROM profiles WHERE name = ? AND stamp = ?"
                    if not (current := db.execute(query, (profile, stamp)).fetchone()):
                        db.rollback()
                        db.execute("BEGIN IMMEDIATE")
                    total = current[0] if current else _update(db, profile, stamp, load())
                    return _search(db, profile, sorted(terms), total)
            except sqlite3.Error as error:
                raise WoodshedError(
                    f"The index {self._path} failed: {error}. It is only a cache: delete it."
                ) from error

    def close(self) -> None:
        with self._turn:
            if self._db:
                self._db.close()
            self._db = None


def _open(path: Path) -> sqlite3.Connection:
    with closing(sqlite3.connect(path, timeout=60)) as db:
        db.executescript(_TABLES)
    return sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)


def _update(db: sqlite3.Connection, profile: str, stamp: str, live: Iterable[Component]) -> int:
    """Splits and writes only what has changed."""
    wanted = {fingerprint(each, length=24): each for each in live}
    change, postings = Counter[str](), []
    query = "SELECT number, digest, body FROM memories WHERE profile = ?"
    stored = db.execute(query, (profile,)).fetchall()
    total = len(stored)
    for number, body in ((number, body) for number, digest, body in stored if digest not in wanted):
        gone, total = _decode(body), total - 1
        db.execute("DELETE FROM memories WHERE number = ?", (number,))
        db.executemany(
            "DELETE FROM postings WHERE (profile, term, weight, memory) = (?, ?, ?, ?)",
            _postings(profile, gone, number),
        )
        change.subtract(gone.terms)
    for digest in sorted(wanted.keys() - {digest for _, digest, _ in stored}):
        for memory in memories_of(wanted[digest]):
            row, total = (profile, digest, msgspec.json.encode(memory)), total + 1
            number = db.execute("INSERT INTO memories VALUES (NULL, ?, ?, ?)", row).lastrowid
            postings += _postings(profile, memory, number)
            change.update(memory.terms)
    db.executemany("INSERT INTO postings VALUES (?, ?, ?, ?)", postings)
    db.executemany(
        "INSERT INTO terms VALUES (?, ?, ?) "
        "ON CONFLICT (profile, term) DO UPDATE SET holders = holders + excluded.holders",
        [(profile, term, more) for term, more in change.items()],
    )
    db.execute("REPLACE INTO profiles VALUES (?, ?, ?)", (profile, stamp, total))
    return total


def _postings(profile: str, memory: Memory, number: int | None) -> list[tuple[object, ...]]:
    weight = memory.weight
    return [(profile, term, weight, number) for term in memory.terms]


def _search(db: sqlite3.Connection, profile: str, terms: Sequence[str], total: int) -> Found:
    counted = db.execute(
        "SELECT term, holders FROM terms WHERE profile = ? AND holders > 0 "
        "AND term IN (SELECT value FROM json_each(?)) ORDER BY holders, term",
        (profile, msgspec.json.encode(terms).decode()),
    ).fetchall()
    left, reads = _POSTINGS, []
    for term, holders in counted[:_TERMS]:
        if left > 0:
            reads.append((rarity(holders, total), profile, term, left))
        left -= holders
    if not reads:
        return Found([], Counter(), total)
    bodies = db.execute(
        f"SELECT body FROM memories WHERE number IN (SELECT memory FROM "
        f"({' UNION ALL '.join([_BEST_POSTINGS] * len(reads))}) "
        f"GROUP BY memory ORDER BY sum(score) DESC LIMIT {_CANDIDATES})",
        [value for read in reads for value in read],
    )
    return Found([_decode(body) for (body,) in bodies], Counter(dict(counted)), total)

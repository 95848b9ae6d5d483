"""Opens the store."""

import sqlite3
from pathlib import Path

from sqlalchemy import Connection

from woodshed.store import key_values
from woodshed.store.connection import CLEANING, Database

Transaction = Connection


class Store(Database):
    """A database that has also been cleaned of the secrets that earlier releases let in."""

    def __init__(
        self, folder: Path, url: str | None = None, copy_of: sqlite3.Connection | None = None
    ) -> None:
        super().__init__(folder, url, copy_of)
        try:
            self._clean(files=copy_of is None)
        except BaseException:
            self.close()
            raise

    def _clean(self, files: bool) -> None:
        with self.read() as db:
            if not key_values.get(db, CLEANING):
                return
        from woodshed.store import cleaning

        with self.lock("migrate"):
            cleaning.clean(self, files)

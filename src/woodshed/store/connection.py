"""Connects to a database, migrates it, and hands out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, inspect, make_url
from sqlalchemy.pool import StaticPool

from woodshed.core.errors import StoreError, WoodshedError
from woodshed.store import migrations

FILE_NAME = "woodshed.db"
NAMELESS = "(a copy)"
CLEANING = "cleaning"
"""This key is set in a store that was written under weaker rules for secrets."""
_WAIT_SECONDS = 300
_ONE_MOMENT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
# The timeout frees a team from a laptop that fell asleep in its turn.
_TAKE_TURNS = (
    f"SELECT pg_advisory_xact_lock({0x776F6F64}), "
    "set_config('idle_in_transaction_session_timeout', '2min', true)"
)


class Database:
    """SQLite in `folder`, or the database at `url`.

    Writers take turns, so what a write transaction has read stays true until it commits.
    With `copy_of`, it is a copy of that database in a file with no name, which not even a kill
    leaves behind.
    """

    def __init__(
        self, folder: Path, url: str | None = None, copy_of: sqlite3.Connection | None = None
    ) -> None:
        self.folder = folder
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise WoodshedError(
                f"Cannot make the data folder {folder}: {error.strerror}. "
                "Set WOODSHED_HOME to a folder that you can write to."
            ) from error
        address = url or URL.create("sqlite", database=str(folder / FILE_NAME))
        self._engine = _nameless_copy(copy_of) if copy_of else _connect(address)
        self._sqlite = self._engine.dialect.name == "sqlite"
        url_shown = self._engine.url.render_as_string(hide_password=True)
        self.shared = not self._sqlite
        """Whether other machines may be using it."""
        self.url = self._engine.url.render_as_string(hide_password=False)
        self.location = (self._engine.url.database or NAMELESS) if self._sqlite else url_shown
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._connection() as db:
            db.exec_driver_sql("BEGIN" if self._sqlite else _ONE_MOMENT)
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._connection() as db:
            db.exec_driver_sql("BEGIN IMMEDIATE" if self._sqlite else _TAKE_TURNS)
            yield db
            db.commit()

    def lock(self, name: str) -> FileLock:
        """For work on this machine that spans several transactions. It dies with its process."""
        return FileLock(self.folder / f"{name}.lock")

    def reclaim(self) -> bool:
        """Wipes deleted text from free pages and the log. False if a reader still holds the log.

        PostgreSQL cleans up by itself.
        """
        if not self._sqlite:
            return True
        with self._connection() as db:
            db.exec_driver_sql("VACUUM")
            return not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                yield db
        except exc.DBAPIError as error:
            outage = type(error) in (exc.OperationalError, exc.DatabaseError)
            if not (outage or error.connection_invalidated):
                raise
            cause = str(error.orig).strip().split("\n")[0]
            raise StoreError(f"The store at {self.location} failed: {cause}.") from error

    def _migrate(self) -> None:
        if self._is_current():
            return
        with self.lock("migrate"):
            if self._is_current():
                return
            if self._sqlite:
                with self._connection() as db:
                    db.exec_driver_sql("PRAGMA journal_mode = WAL")
            with self.write() as db:
                migrations.upgrade(db)

    def _is_current(self) -> bool:
        with self.read() as db:
            if not inspect(db).has_table("alembic_version"):
                return False
            version = db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        known = migrations.versions()
        if version not in known:
            raise WoodshedError(
                f"The store at {self.location} was written by a newer Woodshed (schema {version}; "
                f"this one knows up to {known[-1]}). It was left as it is. Upgrade Woodshed."
            )
        return bool(version == known[-1])


def _nameless_copy(source: sqlite3.Connection) -> Engine:
    copy = sqlite3.connect("", isolation_level=None)
    source.backup(copy)
    return create_engine("sqlite://", creator=lambda: copy, poolclass=StaticPool)


def _connect(url: str | URL) -> Engine:
    try:
        url = make_url(url)
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() != "sqlite":
            patience = {"connect_timeout": url.query.get("connect_timeout", "10")}
            return create_engine(url, pool_pre_ping=True, connect_args=patience)
    except (exc.ArgumentError, ValueError) as error:
        raise WoodshedError("WOODSHED_DATABASE_URL is not a database URL.") from error
    except ImportError as error:
        raise WoodshedError(f"This database needs the package {error.name}.") from error
    engine = create_engine(url, connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA synchronous = NORMAL")
        # Random ids scatter writes over the indexes, so pages are best kept and written late.
        connection.execute("PRAGMA cache_size = -32000")
        connection.execute("PRAGMA wal_autocheckpoint = 16000")

    return engine

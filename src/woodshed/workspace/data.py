"""The store as a whole: its log, and getting data out, in and away."""

import codecs
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import asdict, replace

from woodshed.context import Context
from woodshed.core.audit import LogEntry, LogQuery, LogSummary, summary_of
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.records import Record, now
from woodshed.core.reports import Observation
from woodshed.core.runs import Run
from woodshed.integrations.agents.formats import exports
from woodshed.integrations.live import own_commands
from woodshed.integrations.live.capture import spool_folder
from woodshed.integrations.sqlite_files import is_database
from woodshed.loop.observe import summaries
from woodshed.store import audit, events, pruning, runs, transfer
from woodshed.store.database import Transaction
from woodshed.workspace import observation

KEPT_DAYS = 30

_WRITERS = {"jsonl": exports.as_jsonl, "csv": exports.as_csv, "atif": exports.as_atif}
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".json": "atif"}
_STORE = "store"


class Exported(Record, frozen=True, kw_only=True):
    path: str
    format: str
    runs: int


class Data:
    def __init__(self, context: Context) -> None:
        self._context = context

    def log(self, query: LogQuery | None = None, *, limit: int | None = None) -> list[LogEntry]:
        """What Woodshed changed and what the agents did, newest first."""
        with self._context.store.read() as db:
            return list(islice(self._entries(db, query), limit))

    def log_summary(self, query: LogQuery | None = None, *, limit: int | None = None) -> LogSummary:
        with self._context.store.read() as db:
            return summary_of(islice(self._entries(db, query), limit))

    def export(
        self, path: str | Path, *, format: str | None = None, run_ids: Sequence[str] = ()
    ) -> Exported:
        """Without `format`, the suffix decides. One that it does not know means the whole store."""
        target = self._target(path)
        format = (format or _SUFFIXES.get(target.suffix.lower(), _STORE)).lower()
        if format == _STORE:
            if run_ids:
                raise UsageError("The whole store has every run. Choose jsonl, csv or atif.")
            return self.backup(target)
        chosen = self._chosen(format, run_ids)
        with self._context.store.read() as db:
            if format == "atif" and (target.is_dir() or not target.suffix):
                target.mkdir(exist_ok=True)
                for run in chosen:
                    _save(target / f"{run.id}.json", _written(db, format, [run]))
            else:
                pieces = _written(db, format, chosen)
                if format == "csv":  # Without the mark, Excel does not take it for UTF-8.
                    pieces = chain([codecs.BOM_UTF8], pieces)
                elif format == "atif" and target.suffix == ".json" and len(chosen) != 1:
                    pieces = exports.as_list(pieces)
                _save(target, pieces)
        return Exported(path=str(target), format=format, runs=len(chosen))

    def stream(
        self,
        out: BinaryIO,
        *,
        format: str = "jsonl",
        run_ids: Sequence[str] = (),
        as_list: bool = False,
    ) -> None:
        """`as_list` makes one JSON value of the lines."""
        if format == _STORE or (as_list and format == "csv"):
            raise UsageError(
                f"Name a file to write: `woodshed data export FILE --format {format}`."
            )
        chosen = self._chosen(format, run_ids)
        with self._context.store.read() as db:
            pieces = _written(db, format, chosen)
            out.writelines(exports.as_list(pieces) if as_list else pieces)

    def backup(self, path: str | Path | None = None) -> Exported:
        """Every table of every project, as one SQLite file. A folder gets a dated one."""
        store = self._context.store
        target = self._target(path or store.folder / "backups")
        if path is None or target.is_dir():
            target.mkdir(mode=0o700, exist_ok=True)
            target /= f"woodshed-{now():%Y%m%d-%H%M%S}.db"
        copied = transfer.back_up(store, target, self._context.machine.host)
        return Exported(path=str(target), format=_STORE, runs=copied.added.get("runs", 0))

    def import_from(self, path: str | Path) -> transfer.Copied | Observation:
        """Adds a backup or another store. Exported runs are read like any transcript."""
        context = self._context
        [source] = observation.resolve(context, [path])
        if source.is_file() and is_database(source):
            copied = transfer.restore(
                context.store, source, context.machine.host, context.machine.user
            )
            summaries.catch_up(context.store)
            return copied
        seen = observation.observe(context, [source], None, None)
        if seen.skipped and not seen.files:
            raise WoodshedError(f"Nothing was imported from {source}: {seen.skipped[0].reason}.")
        return seen

    def prune(self, *, days: int = KEPT_DAYS, dry_run: bool = False) -> pruning.Pruned:
        """Drops the text of events older than `days`, unless it is cited as evidence."""
        if not 0 <= days <= 36500:
            raise UsageError(f"Days go from 0 to 36,500, not {days}.")
        context, before = self._context, now() - timedelta(days=days)
        captured = spool_folder(context.machine).glob("*.jsonl")
        spent = [path for path in captured if path.stat().st_mtime < before.timestamp()]
        if spent and not dry_run:
            observation.observe(context, spent, None, None)
            for path in spent:
                path.unlink(missing_ok=True)
        summaries.catch_up(context.store)
        pruned = pruning.prune(
            context.store, context.scope(), before, context.machine.user, dry_run
        )
        return replace(pruned, hook_files=len(spent))

    def _entries(self, db: Transaction, query: LogQuery | None) -> Iterator[LogEntry]:
        context, scope = self._context, self._context.scope()
        own = own_commands.read(context.store.folder)
        here = [each for each in own if not scope or Path(each.folder).is_relative_to(context.root)]
        here.sort(key=lambda each: each.at, reverse=True)
        return audit.entries(db, scope, query or LogQuery(), map(_own_entry, here))

    def _chosen(self, format: str, run_ids: Sequence[str]) -> list[Run]:
        if format not in _WRITERS:
            raise UsageError(
                f"{format!r} is none of the formats: {', '.join([*_WRITERS, _STORE])}."
            )
        summaries.catch_up(self._context.store)
        scope = self._context.scope()
        with self._context.store.read() as db:
            return [runs.find(db, each) for each in run_ids] or runs.field(db, scope)[::-1]

    def _target(self, path: str | Path) -> Path:
        target = (self._context.machine.cwd / Path(path).expanduser()).resolve()
        if str(target).startswith(str(Path(self._context.store.location).resolve())):
            raise UsageError(f"{target} is the store itself. Name another file.")
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise UsageError(f"{path} is no ordinary file. To print, leave the path out.")
        target.parent.mkdir(parents=True, exist_ok=True)
        return target


def _own_entry(command: own_commands.OwnCommand) -> LogEntry:
    return LogEntry(
        at=command.at,
        agent=command.caller.agent or command.user,
        action="woodshed.run",
        subject=command.command,
        success=not command.exit_code,
        error=f"exit status {command.exit_code}" if command.exit_code else None,
        seconds=command.seconds,
        details=asdict(command.caller) | {"resources": command.resources},
    )


def _written(db: Transaction, format: str, chosen: Sequence[Run]) -> Iterator[bytes]:
    return _WRITERS[format]((run, events.of_run(db, run.id)) for run in chosen)


def _save(path: Path, pieces: Iterable[bytes]) -> None:
    """Streams into a draft, so that a failure leaves any earlier export as it was."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file in it.")
    with tempfile.TemporaryDirectory(prefix=".woodshed-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.writelines(pieces)
        draft.replace(path)

"""What each detector saw in each run, so that only new and grown runs are scanned."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import Column, Connection, Integer, Table, Text, bindparam, exists, select

from woodshed.core.findings import Occurrence
from woodshed.core.projects import Scope
from woodshed.core.records import Record
from woodshed.store import runs
from woodshed.store.schema import body_column, encode, load, metadata, upsert, within

table = Table(
    "scans",
    metadata,
    Column("detector", Text, primary_key=True),
    Column("run", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    body_column(),
)


class Scan(Record, frozen=True, kw_only=True):
    detector: str
    version: str
    run: str
    revision: int
    occurrences: list[Occurrence]


Row = dict[str, object]


def row_of(scan: Scan) -> Row:
    return {
        "detector": scan.detector,
        "run": scan.run,
        "version": scan.version,
        "revision": scan.revision,
        "body": encode(scan.occurrences),
    }


def put(db: Connection, rows: Sequence[Row]) -> None:
    upsert(db, table, rows)


def revisions(db: Connection, detector: str, version: str) -> dict[str, int]:
    """The revision of each run that this version of a detector has seen."""
    query = select(table.c.run, table.c.revision)
    query = query.where(table.c.detector == detector, table.c.version == version)
    return {run: revision for run, revision in db.execute(query)}


def behind(db: Connection, versions: Mapping[str, str], scope: Scope) -> dict[str, set[str]]:
    """Field runs, each with those of the detectors that have not seen it as it is now."""
    run, due = runs.table.c, defaultdict[str, set[str]](set)
    seen = exists().where(
        table.c.detector == bindparam("name"),
        table.c.run == run.id,
        table.c.version == bindparam("version"),
        table.c.revision == run.revision,
    )
    query = select(run.id).where(~run.practice, within(run.project, scope), ~seen)
    for name, version in versions.items():
        for run_id in db.scalars(query, {"name": name, "version": version}):
            due[run_id].add(name)
    return dict(sorted(due.items()))


def occurrences(db: Connection, detector: str, scope: Scope = None) -> list[Occurrence]:
    query = select(table.c.body).where(table.c.detector == detector, table.c.body != "[]")
    if scope is not None:
        query = query.where(table.c.run.in_(runs.ids_in(scope)))
    scans = load(db, query.order_by(table.c.run), list[Occurrence])
    return [occurrence for scan in scans for occurrence in scan]

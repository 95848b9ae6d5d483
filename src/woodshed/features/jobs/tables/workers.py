"""The workers' heartbeats. A worker that stops in good order removes its own."""

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.features.jobs.records import Worker
from woodshed.store.schema import body_column, encode, load, metadata, upsert

table = Table("workers", metadata, Column("id", Text, primary_key=True), body_column())


def put(db: Connection, worker: Worker) -> None:
    upsert(db, table, [{"id": worker.id, "body": encode(worker)}])


def remove(db: Connection, worker_id: str) -> None:
    db.execute(table.delete().where(table.c.id == worker_id))


def everything(db: Connection) -> list[Worker]:
    return load(db, select(table.c.body).order_by(table.c.id), Worker)

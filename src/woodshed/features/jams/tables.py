"""The ledger: jams, their submissions and their reviews. Nothing is ever removed from it."""

import msgspec
from sqlalchemy import Column, Connection, Index, Table, Text, select

from woodshed.core.errors import NotFoundError
from woodshed.core.projects import Scope
from woodshed.core.records import now
from woodshed.features.jams.records import Jam, Ledger, Review, Submission
from woodshed.store import journal, schema
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, upsert, within

table = Table(
    "jams",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("saved_at", Text, nullable=False),
    body_column(),
)

submissions = Table(
    "submissions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("jam", Text, nullable=False),
    Column("profile", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    body_column(),
    Index("submissions_jam", "jam"),
)

reviews = Table(
    "reviews",
    metadata,
    Column("id", Text, primary_key=True),
    Column("jam", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    body_column(),
    Index("reviews_jam", "jam"),
)


def put(db: Connection, jam: Jam, actor: str) -> None:
    row = {"id": jam.id, "project": jam.project, "name": jam.name, "saved_at": timestamp(now())}
    upsert(db, table, [{**row, "body": encode(jam)}])
    journal.add(db, actor, "jam.saved", jam.id, project=jam.project, checksum=jam.checksum)


def get(db: Connection, jam_id: str) -> Jam | None:
    body = db.scalar(select(table.c.body).where(table.c.id == jam_id))
    return msgspec.json.decode(body, type=Jam) if body else None


def everything(db: Connection, scope: Scope = None) -> list[Jam]:
    """Also those whose task has since been edited. The one saved last comes last."""
    query = select(table.c.body).where(within(table.c.project, scope))
    return load(db, query.order_by(table.c.saved_at), Jam)


def ledger(db: Connection, jam_id: str) -> Ledger:
    if (jam := get(db, jam_id)) is None:
        raise NotFoundError(f"No jam has the id {jam_id!r}. `woodshed jam` lists them.")
    entered, written = (
        select(each.c.body).where(each.c.jam == jam_id).order_by(each.c.created_at, each.c.id)
        for each in (submissions, reviews)
    )
    return Ledger(
        jam=jam,
        submissions=tuple(load(db, entered, Submission)),
        reviews=tuple(load(db, written, Review)),
    )


def put_submission(db: Connection, submission: Submission, actor: str, verb: str) -> None:
    """Saves a submission and journals `submission.<verb>`."""
    row = {"id": submission.id, "jam": submission.jam, "profile": submission.profile}
    more = {"created_at": timestamp(submission.created_at), "body": encode(submission)}
    upsert(db, submissions, [row | more])
    details = {"jam": submission.jam, "status": submission.status, "score": submission.score}
    journal.add(db, actor, f"submission.{verb}", submission.id, **details)


def find_submission(db: Connection, prefix: str) -> Submission:
    try:
        return schema.find(db, submissions, prefix, Submission, "submission")
    except NotFoundError as error:
        message = str(error).replace("`woodshed submissions`", "`woodshed jam inspect NAME`")
        raise NotFoundError(message) from None


def submissions_by(db: Connection, profile: str) -> list[Submission]:
    query = select(submissions.c.body).where(submissions.c.profile == profile)
    return load(db, query.order_by(submissions.c.created_at), Submission)


def add_review(db: Connection, review: Review, actor: str) -> None:
    row = {"id": review.id, "jam": review.jam, "created_at": timestamp(review.created_at)}
    db.execute(reviews.insert(), {**row, "body": encode(review)})
    details = {"reviewer": review.reviewer, "verdict": review.verdict}
    journal.add(db, actor, "submission.reviewed", review.submission, **details)

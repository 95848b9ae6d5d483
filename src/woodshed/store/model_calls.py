"""Every prompt that Woodshed has sent to a model, with its reply and its cost."""

import secrets

from msgspec.structs import replace
from sqlalchemy import Column, Connection, Index, Table, Text, func, select

from woodshed.core.errors import NotFoundError
from woodshed.core.models import Exchange, LoggedCall, Turn
from woodshed.core.projects import Scope
from woodshed.core.text import excerpt
from woodshed.store import schema
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, within

_KEPT_CHARS = 100_000

table = Table(
    "model_calls",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("at", Text, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("subject", Text),
    body_column(),
    Index("model_calls_at", "at"),
)


def add(
    db: Connection, exchange: Exchange, project: str, purpose: str, subject: str | None
) -> None:
    turns, reply = exchange.request.turns, exchange.reply
    call = LoggedCall(
        id=secrets.token_hex(6),
        project=project,
        purpose=purpose,
        subject=subject,
        model=_clean(exchange.model),
        at=exchange.at,
        seconds=round(exchange.seconds, 3),
        prompt=tuple(Turn(role=turn.role, text=_clean(turn.text)) for turn in turns),
        images=sum(len(turn.images) for turn in turns),
        reply=reply and replace(reply, text=_clean(reply.text)),
        error=exchange.error and _clean(exchange.error),
    )
    row = {"id": call.id, "project": project, "purpose": purpose, "subject": subject}
    db.execute(table.insert(), row | {"at": timestamp(call.at), "body": encode(call)})


def latest(
    db: Connection,
    scope: Scope,
    *,
    purpose: str | None = None,
    subject: str | None = None,
    containing: str | None = None,
    limit: int | None = None,
) -> list[LoggedCall]:
    query = select(table.c.body).where(within(table.c.project, scope))
    if purpose:
        query = query.where(table.c.purpose == purpose)
    if subject:
        query = query.where(table.c.subject.startswith(subject, autoescape=True))
    if containing:
        as_stored = encode(containing)[1:-1]
        body = func.lower(table.c.body)
        query = query.where(
            table.c.body.contains(as_stored, autoescape=True)
            | body.contains(as_stored.lower(), autoescape=True)
        )
    return load(db, query.order_by(table.c.at.desc()).limit(limit), LoggedCall)


def find(db: Connection, prefix: str) -> LoggedCall:
    try:
        return schema.find(db, table, prefix, LoggedCall, "model call")
    except NotFoundError as error:
        raise NotFoundError(str(error).replace("woodshed model calls", "woodshed models")) from None


def _clean(text: str) -> str:
    return excerpt(text, _KEPT_CHARS)

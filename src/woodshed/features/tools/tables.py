"""Calls of live tools. Requests for tools and the results of checks are journal entries."""

import msgspec
from sqlalchemy import Column, Connection, Index, Table, Text, select

from woodshed.core.proposals import Proposal
from woodshed.features.tools.records import CheckReport, Invocation, ToolRequest
from woodshed.store import journal
from woodshed.store.schema import Serial, body_column, encode, load, metadata

KEPT_CALLS = 200
"""Of each version of a tool."""
_REQUESTS = "tool requests"

table = Table(
    "tool_calls",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("digest", Text, nullable=False),
    body_column(),
    Index("tool_calls_digest", "digest"),
)


def add_call(db: Connection, call: Invocation) -> None:
    db.execute(table.insert(), {"digest": call.digest, "body": encode(call)})
    own = table.c.digest == call.digest
    newest = select(table.c.number).where(own).order_by(table.c.number.desc())
    if last := db.scalar(newest.offset(KEPT_CALLS).limit(1)):
        db.execute(table.delete().where(own, table.c.number <= last))


def calls(db: Connection, digest: str) -> list[Invocation]:
    """Oldest first."""
    query = select(table.c.body).where(table.c.digest == digest).order_by(table.c.number)
    return load(db, query, Invocation)


def add_report(db: Connection, proposal: Proposal, report: CheckReport, actor: str) -> None:
    journal.add(db, actor, "tool.checked", proposal.id, report=report)


def report(db: Connection, proposal: Proposal) -> CheckReport | None:
    """The latest, if it is of the change as it stands."""
    for entry in reversed(journal.entries(db, proposal.id)):
        if entry.action == "tool.checked":
            found = msgspec.convert(entry.details["report"], CheckReport)
            return found if found.digest == proposal.digest else None
    return None


def add_request(db: Connection, request: ToolRequest, actor: str) -> None:
    journal.add(db, actor, "tool.requested", _REQUESTS, id=request.id, request=request)


def close_request(db: Connection, request: ToolRequest, actor: str) -> None:
    journal.add(db, actor, "tool.request_closed", _REQUESTS, id=request.id)


def open_requests(db: Connection) -> list[ToolRequest]:
    latest = {each.details["id"]: each.details for each in journal.entries(db, _REQUESTS)}
    waiting = [each["request"] for each in latest.values() if "request" in each]
    return msgspec.convert(waiting, list[ToolRequest])

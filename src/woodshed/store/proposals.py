"""Proposals, with their decisions. There is one queue, whichever report a proposal came from."""

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.core.projects import Scope, in_scope
from woodshed.core.proposals import Proposal, ProposalStatus, moved
from woodshed.store import journal, schema
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, upsert

table = Table(
    "proposals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    body_column(),
)


def put(db: Connection, proposal: Proposal, actor: str, verb: str, **details: object) -> None:
    """Saves a proposal and journals `proposal.<verb>`."""
    row = {"status": proposal.status.value, "created_at": timestamp(proposal.created_at)}
    upsert(db, table, [{"id": proposal.id, **row, "body": encode(proposal)}])
    journal.add(db, actor, f"proposal.{verb}", proposal.id, digest=proposal.digest, **details)


def queue(
    db: Connection, proposal: Proposal, actor: str, verb: str = "drafted", **details: object
) -> None:
    """Puts a draft before its reviewers, and journals the exact change. All drafts come here."""
    put(db, proposal, actor, verb, diff=proposal.diff, **details)


def supersede(db: Connection, proposal: Proposal, actor: str, **details: object) -> Proposal:
    """Takes a draft out of the queue without a decision."""
    superseded = moved(proposal, ProposalStatus.SUPERSEDED)
    put(db, superseded, actor, "superseded", **details)
    return superseded


def everything(db: Connection, scope: Scope = None) -> list[Proposal]:
    """Oldest first."""
    found = load(db, select(table.c.body).order_by(table.c.created_at, table.c.id), Proposal)
    return [proposal for proposal in found if in_scope(proposal.projects, scope)]


def get(db: Connection, proposal_id: str) -> Proposal | None:
    found = load(db, select(table.c.body).where(table.c.id == proposal_id), Proposal)
    return found[0] if found else None


def find(db: Connection, prefix: str) -> Proposal:
    return schema.find(db, table, prefix, Proposal, "proposal")

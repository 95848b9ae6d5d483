"""The example buffer: every profile's interactions, by domain."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, Index, Table, Text, select

from woodshed.features.recipes.interactions import Interaction
from woodshed.store import journal
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, upsert

table = Table(
    "interactions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("profile", Text, nullable=False),
    Column("domain", Text, nullable=False),
    Column("at", Text, nullable=False),
    body_column(),
    Index("interactions_profile", "profile", "domain"),
)


def put(db: Connection, interactions: Sequence[Interaction], actor: str, verb: str) -> None:
    """Saves interactions of one profile, and journals `examples.<verb>`."""
    rows = [
        {"id": each.id, "profile": each.profile, "domain": each.domain}
        | {"at": timestamp(each.at), "body": encode(each)}
        for each in interactions
    ]
    upsert(db, table, rows)
    if interactions:
        ids = [each.id for each in interactions]
        journal.add(db, actor, f"examples.{verb}", interactions[0].profile, ids=ids)


def get(db: Connection, interaction_id: str) -> Interaction | None:
    found = load(db, select(table.c.body).where(table.c.id == interaction_id), Interaction)
    return found[0] if found else None


def of_profile(db: Connection, profile: str, domain: str | None = None) -> list[Interaction]:
    """Oldest first."""
    query = select(table.c.body).where(table.c.profile == profile)
    if domain is not None:
        query = query.where(table.c.domain == domain)
    return load(db, query.order_by(table.c.at, table.c.id), Interaction)


def profile_names(db: Connection) -> list[str]:
    return sorted(db.scalars(select(table.c.profile).distinct()))

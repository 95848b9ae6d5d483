"""Named tokens, by the digest of their secret."""

import msgspec
from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.features.tokens.records import Token
from woodshed.store import journal
from woodshed.store.schema import body_column, encode, load, metadata, upsert

table = Table("tokens", metadata, Column("digest", Text, primary_key=True), body_column())


def put(db: Connection, digest: str, token: Token, actor: str, verb: str) -> None:
    """Saves a token and journals `token.<verb>`."""
    upsert(db, table, [{"digest": digest, "body": encode(token)}])
    journal.add(db, actor, f"token.{verb}", token.name, role=token.role)


def valid(db: Connection) -> dict[str, Token]:
    rows = db.execute(select(table.c.digest, table.c.body))
    found = {digest: msgspec.json.decode(body, type=Token) for digest, body in rows}
    return {digest: token for digest, token in found.items() if token.revoked_at is None}


def get(db: Connection, digest: str) -> Token | None:
    found = load(db, select(table.c.body).where(table.c.digest == digest), Token)
    return next((each for each in found if each.revoked_at is None), None)

"""Calls of generated tools."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, Text

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "tool_calls",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("digest", Text, nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_index("tool_calls_digest", "tool_calls", ["digest"])

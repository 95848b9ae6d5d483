"""The log of model calls."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "model_calls",
        Column("id", Text, primary_key=True),
        Column("project", Text, nullable=False),
        Column("at", Text, nullable=False),
        Column("purpose", Text, nullable=False),
        Column("subject", Text),
        Column("body", Text, nullable=False),
    )
    op.create_index("model_calls_at", "model_calls", ["at"])

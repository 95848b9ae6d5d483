"""Named tokens, and the index that pages through the runs of all projects."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "tokens",
        Column("digest", Text, primary_key=True),
        Column("body", Text, nullable=False),
    )
    op.create_index("runs_recent", "runs", ["practice", "ended_at"])

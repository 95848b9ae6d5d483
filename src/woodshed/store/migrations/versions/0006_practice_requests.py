"""What agents have asked to practise."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "practice_requests",
        Column("id", Text, primary_key=True),
        Column("project", Text, nullable=False),
        Column("created_at", Text, nullable=False),
        Column("body", Text, nullable=False),
    )

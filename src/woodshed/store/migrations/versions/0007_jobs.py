"""Jobs, their spending and their workers, blobs, and the marks of triggers."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "jobs",
        Column("id", Text, primary_key=True),
        Column("project", Text, nullable=False),
        Column("queue", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("priority", Integer, nullable=False),
        Column("created_at", Text, nullable=False),
        Column("sameness", Text, nullable=False),
        Column("handed", Boolean, nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_index("jobs_handed", "jobs", ["handed", "priority", "created_at"])
    op.create_index("jobs_sameness", "jobs", ["sameness", "status"])
    op.create_index("jobs_status", "jobs", ["status", "created_at"])
    op.create_table(
        "spending",
        Column("day", Text, primary_key=True),
        Column("project", Text, primary_key=True),
        Column("runs", BigInteger, nullable=False),
        Column("tokens", BigInteger, nullable=False),
    )
    op.create_table(
        "workers", Column("id", Text, primary_key=True), Column("body", Text, nullable=False)
    )
    op.create_table(
        "blobs",
        Column("key", Text, primary_key=True),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "marks", Column("key", Text, primary_key=True), Column("value", Text, nullable=False)
    )

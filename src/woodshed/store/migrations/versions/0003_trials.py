"""Trials, and the regression harness's replays."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "trials",
        Column("id", Text, primary_key=True),
        Column("project", Text, nullable=False),
        Column("subject", Text, nullable=False),
        Column("proposal", Text),
        Column("created_at", Text, nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_index("trials_subject", "trials", ["subject"])
    op.create_table(
        "replays",
        Column("id", Text, primary_key=True),
        Column("profile", Text, nullable=False),
        Column("at", Text, nullable=False),
        Column("body", Text, nullable=False),
    )

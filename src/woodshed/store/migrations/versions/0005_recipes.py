"""The example buffer, and runs of recipes."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "interactions",
        Column("id", Text, primary_key=True),
        Column("profile", Text, nullable=False),
        Column("domain", Text, nullable=False),
        Column("at", Text, nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_index("interactions_profile", "interactions", ["profile", "domain"])
    op.create_table(
        "recipe_runs",
        Column("id", Text, primary_key=True),
        Column("project", Text, nullable=False),
        Column("started_at", Text, nullable=False),
        Column("body", Text, nullable=False),
    )

"""Jams, their submissions and their reviews."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0009"
down_revision = "0008"

_COLUMNS = {
    "jams": ("project", "name", "saved_at", "body"),
    "submissions": ("jam", "profile", "created_at", "body"),
    "reviews": ("jam", "created_at", "body"),
}


def upgrade() -> None:
    for table, names in _COLUMNS.items():
        columns = (Column(name, Text, nullable=False) for name in names)
        op.create_table(table, Column("id", Text, primary_key=True), *columns)
    op.create_index("submissions_jam", "submissions", ["jam"])
    op.create_index("reviews_jam", "reviews", ["jam"])

"""The code graph and root causes."""

from alembic import op
from sqlalchemy import Column, Integer, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "code_files",
        Column("project", Text, primary_key=True),
        Column("path", Text, primary_key=True),
        Column("stamp", Text, nullable=False),
        Column("skipped", Text),
        *(Column(name, Integer, nullable=False) for name in ("lines", "definitions", "imports")),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "graph_tools",
        Column("project", Text, primary_key=True),
        Column("name", Text, primary_key=True),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "root_causes",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("project", "at", "body")),
    )

"""What lets a diagnosis look at one project without reading the others."""

from alembic import op
from sqlalchemy import BigInteger, Column, Text, text

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "diagnoses", Column("part", Text, primary_key=True), Column("body", Text, nullable=False)
    )
    op.add_column("runs", Column("checksum", BigInteger, nullable=False, server_default="0"))
    state = ["project", "practice", "revision", "summarised", "checksum", "root", "id"]
    op.create_index("runs_state", "runs", state)
    op.drop_index("events_command", "events")
    has_command = text("command IS NOT NULL")
    op.create_index(
        "events_command",
        "events",
        ["run", "at", "command"],
        sqlite_where=has_command,
        postgresql_where=has_command,
    )

"""Which edition of the readers wrote each event and read each transcript."""

from alembic import op
from sqlalchemy import Column, Integer

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for table in ("events", "transcripts"):
        op.add_column(table, Column("edition", Integer, nullable=False, server_default="0"))

"""Asks for a store that holds anything to be cleaned, since the rules for secrets find more."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.execute(
        "INSERT INTO marks (key, value) SELECT 'cleaning', 'due' "
        "WHERE EXISTS (SELECT 1 FROM journal) OR EXISTS (SELECT 1 FROM events) "
        "OR EXISTS (SELECT 1 FROM model_calls) ON CONFLICT DO NOTHING"
    )

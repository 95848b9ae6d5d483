"""Runs, findings, proposals, profiles and the journal."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text, text

revision = "0001"
down_revision = None


def _id(name: str = "id") -> Column[str]:
    return Column(name, Text, primary_key=True)


def _serial() -> Column[int]:
    return Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _required(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def _optional(*names: str) -> list[Column[str]]:
    return [Column(name, Text) for name in names]


def upgrade() -> None:
    op.create_table("journal", _serial(), *_required("at", "actor", "action", "subject", "body"))
    op.create_index("journal_subject", "journal", ["subject"])
    op.create_table(
        "transcripts",
        _id("host"),
        _id("path"),
        *_optional("source", "stamp"),
        Column("cursor", LargeBinary),
    )
    op.create_table("folders", _id("host"), _id("path"), *_required("project"))
    op.create_table(
        "runs",
        _id(),
        *_required("project", "origin", "root"),
        *_optional("transcript", "ended_at"),
        Column("practice", Boolean, nullable=False),
        Column("revision", Integer, nullable=False),
        Column("summarised", Integer, nullable=False),
        *_required("body"),
    )
    op.create_index("runs_project", "runs", ["project", "ended_at"])
    op.create_index("runs_origin", "runs", ["origin"])
    op.create_table(
        "events",
        _serial(),
        *_required("id", "run", "kind", "at"),
        *_optional("command"),
        Column("completeness", BigInteger, nullable=False),
        *_required("body"),
    )
    op.create_index("events_id", "events", ["id"], unique=True)
    op.create_index("events_run", "events", ["run", "at"])
    commands = text("command IS NOT NULL")
    op.create_index(
        "events_command",
        "events",
        ["at", "command", "run"],
        sqlite_where=commands,
        postgresql_where=commands,
    )
    op.create_table("feedback", _id(), *_optional("run", "finding", "at"), *_required("body"))
    op.create_index("feedback_run", "feedback", ["run"])
    op.create_table(
        "scans",
        _id("detector"),
        _id("run"),
        *_required("version"),
        Column("revision", Integer, nullable=False),
        *_required("body"),
    )
    op.create_table(
        "findings",
        _id(),
        Column("current", Boolean, nullable=False),
        *_optional("closed_at"),
        *_required("body"),
    )
    op.create_table("proposals", _id(), *_required("status", "created_at", "body"))
    op.create_table(
        "profiles", _id("name"), Column("version", Integer, primary_key=True), *_required("body")
    )
    op.create_table("installations", _id("proposal"), *_required("body"))
    op.create_table("reports", _serial(), *_required("at", "body"))

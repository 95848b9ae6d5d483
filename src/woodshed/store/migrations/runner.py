"""Runs the migrations. Alembic is slow to import, so it loads only when there is work."""

from pathlib import Path

from sqlalchemy import Connection

_FOLDER = Path(__file__).parent


def versions() -> list[str]:
    return sorted(path.name[:4] for path in (_FOLDER / "versions").glob("[0-9]*.py"))


def upgrade(db: Connection, version: str = "head") -> None:
    """Inside the caller's transaction, so a killed upgrade leaves the old schema whole."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, version)

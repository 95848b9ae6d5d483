import importlib
import pkgutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from woodshed import store
from woodshed.store.schema import metadata


@pytest.mark.usefixtures("database")
def test_the_migrations_build_the_schema_that_the_code_declares(workspace):
    for module in pkgutil.iter_modules(store.__path__):
        importlib.import_module(f"{store.__name__}.{module.name}")

    with workspace.context.store.read() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_a_newer_store_is_refused_untouched(cli, tmp_path):
    cli("runs")
    path = tmp_path / "data/woodshed.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()

    assert "newer Woodshed" in cli("improve", status=1).err
    assert path.read_bytes() == before


def test_a_damaged_store_is_named(cli, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/woodshed.db").write_text("not a database, but long enough to be read" * 9)

    assert "woodshed.db failed: file is not a database" in cli("runs", status=1).err

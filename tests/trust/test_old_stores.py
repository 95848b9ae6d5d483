"""`store-0001.sql` is a dump of the first schema, after the loop had run on the bundled sample.

Never change it. To cover what a later release stores, add that release's dump beside it.
"""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import create_engine
from support.faults import at_each_point, fill_disk, kill

from woodshed import Workspace
from woodshed.store import migrations

DUMP = Path(__file__).with_name("store-0001.sql").read_text(encoding="utf-8")
APPLIED, REJECTED = "0b81996dd7b1", "7976d06a"
BLOCK = f"""<!-- woodshed:begin new-file -->
## Lessons from earlier runs

- Run `uv run pytest …`, not `pytest …`, which fails with `ModuleNotFoundError: No module named \
'shop'`. <!-- {APPLIED} -->
<!-- woodshed:end -->
"""


@pytest.fixture
def old(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/AGENTS.md").write_text(BLOCK, encoding="utf-8")
    with closing(sqlite3.connect(tmp_path / "data/woodshed.db")) as db:
        db.executescript(DUMP.replace("/home/dev", tmp_path.resolve().as_posix()))
    return tmp_path / "data/woodshed.db"


def columns(db, table):
    """A reader's cursor may hold a secret, so an upgrade drops it and the file is read again."""
    return [row[1] for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "cursor"]


def contents(path, like=None):
    """Every row, by table and columns. With `like`, only the tables and columns that it has."""
    with closing(sqlite3.connect(path)) as db:
        names = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        shapes = like or [
            (name, ", ".join(f'"{each}"' for each in columns(db, name)))
            for (name,) in names
            if name != "alembic_version"
        ]
        return {
            (name, listed): set(db.execute(f"SELECT {listed} FROM {name}"))
            for name, listed in shapes
        }


@pytest.mark.parametrize("version", [migrations.versions()[0], migrations.versions()[-2]])
def test_an_older_store_opens_whole_and_its_fix_still_rolls_back(cli, old, tmp_path, version):
    before = contents(old)
    engine = create_engine(f"sqlite:///{old}")
    with engine.begin() as db:
        migrations.upgrade(db, version)
    engine.dispose()

    assert cli("runs", "stats", "--json").json["runs"] == 6
    assert contents(old, like=before) == before
    cli("diagnose")
    assert len(cli("findings", "--json").json) >= 3
    assert cli("proposals", "show", REJECTED, "--json").json["status"] == "rejected"
    cli("rollback", APPLIED)
    assert not (tmp_path / "shop/AGENTS.md").exists()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="faults are set in a fork")
@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_a_migration_that_is_cut_short_is_whole_or_undone(old, tmp_path, fault):
    Workspace(data=tmp_path / "new").close()
    before, new = contents(old), tmp_path / "new/woodshed.db"

    for point in at_each_point(lambda: Workspace().close(), fault, tmp_path, every=4):
        assert contents(old, like=before) == before, point
        assert contents(old).keys() in (before.keys(), contents(new).keys()), point
        Workspace().close()
        assert contents(old, like=before) == before

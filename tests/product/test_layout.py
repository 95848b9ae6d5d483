"""What moving code between packages must not break."""

import subprocess
import sys

import pytest

ALL_TABLES = """
import sys
from pathlib import Path
from sqlalchemy import inspect
from woodshed.store.catalogue import tables
from woodshed.store.database import Store

with Store(Path(sys.argv[1])).read() as db:
    print(*sorted(set(inspect(db).get_table_names()) ^ {each.name for each in tables()}))
"""
EARLIER_PATHS = """
from importlib import import_module
from woodshed.moved import MOVED

for old, new in MOVED.items():
    assert import_module(f"woodshed.{old}") is import_module(f"woodshed.{new}"), old
from woodshed.core.tokens import Role
from woodshed.jam.files import Definition
from woodshed.workspace.trials import Terms
print(Role.DECIDE, Definition.__name__, Terms.__name__)
"""


def fresh_python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()


def test_every_table_is_found_though_no_feature_has_been_imported(tmp_path):
    assert fresh_python(ALL_TABLES, tmp_path / "store") == ["alembic_version"]


def test_released_import_paths_give_the_same_modules():
    assert fresh_python(EARLIER_PATHS) == ["decide", "Definition", "Terms"]


def test_a_module_that_never_existed_is_still_missing():
    with pytest.raises(ModuleNotFoundError):
        import woodshed.jam.nothing  # noqa: F401

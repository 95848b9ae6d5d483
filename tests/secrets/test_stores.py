"""A secret is in no byte of the data folder, and takes none of the ways out."""

import sqlite3
from contextlib import closing

import pytest
from support.transcripts import Claude

from woodshed.core import redaction
from woodshed.core.errors import WoodshedError
from woodshed.core.models import Model, Reply
from woodshed.store import backup_files, cleaning
from woodshed.store.database import Store

SECRET = "Heron7-quay-Blue42"


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if SECRET[:10].encode() in path.read_bytes()]


def test_a_value_met_as_a_secret_is_hidden_where_it_stands_bare(cli, repo, logs, tmp_path):
    first = Claude(repo, 1).user(f"seed it with {SECRET}").bash(f"./seed {SECRET}", "denied", 1)
    first.call("Read", {"file_path": f"{repo}/.env"}, f"DB_PASSWORD={SECRET}").save(logs)
    Claude(repo, 2).user(f"again: {SECRET}").bash(f"./seed {SECRET}", "denied", 1).save(logs)

    cli("improve")

    assert held(tmp_path / "data") == []
    assert cli("data", "export").out.count("./seed [redacted]") >= 2


@pytest.fixture
def old_store(cli, repo, logs, tmp_path, monkeypatch):
    """Written with no rules at all, and marked as the migration marks it."""
    for day in (1, 2, 3):
        run = (
            Claude(repo, day)
            .user(f"use {SECRET}")
            .bash("sqlcmd -U sa -i a.sql", "Error: no login", 1)
        )
        run.bash(f"sqlcmd -U sa -P {SECRET} -i a.sql").bash(
            f"./ship {SECRET}", "Error: no", 1
        ).save(logs)
    with monkeypatch.context() as patch:
        patch.setattr(redaction, "_rules", lambda: ((), redaction.Clues([r"\x00"])))
        cli("improve")
        cli("runs", "rate", cli("runs", "--json").json[0]["id"], "--comment", f"pw: {SECRET}")
        before = cli("data", "export").out, cli("runs", "stats", "--json").json
    data = tmp_path / "data"
    (data / "logs").mkdir(exist_ok=True)
    (data / "logs/serve.log").write_text(f"ran mysql -p{SECRET}\n")
    with closing(sqlite3.connect(data / "woodshed.db")) as db, db:
        db.execute("INSERT INTO marks VALUES ('cleaning', 'due')")
    assert "woodshed.db" in held(data)
    return data, *before


def test_an_old_store_is_cleaned_and_otherwise_whole(cli, old_store):
    data, export, stats = old_store

    assert cli("data", "export").out == export.replace(SECRET, redaction.MARK)
    assert cli("runs", "stats", "--json").json == stats
    assert held(data) == []


def test_a_cleaning_that_was_cut_off_is_finished(old_store, monkeypatch):
    data = old_store[0]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Store, "reclaim", lambda _: 1 / 0)
        Store(data)

    Store(data).close()

    assert held(data) == []


def test_an_old_store_is_cleaned_on_import_and_leaves_no_copy(
    cli, old_store, tmp_path, monkeypatch
):
    monkeypatch.setenv("WOODSHED_HOME", str(tmp_path / "new"))

    cli("data", "import", str(old_store[0] / "woodshed.db"))

    assert cli("runs", "stats", "--json").json == old_store[2]
    assert held(tmp_path / "new") == []
    assert [path.name for path in (tmp_path / "new").rglob("*.db")] == ["woodshed.db"]


def test_cleaning_leaves_bytes_alone():
    content = "WnE3eEsybVB3OUxyNFRuOFZiM1ljNkhkMUpmNUdzMEE="
    assert redaction.redact(content) != content
    assert cleaning._redact_unless_bytes(content) == content


def test_a_prompt_is_redacted_unless_the_model_is_local():
    class Echo:
        def complete(self, request):
            return Reply(text=request.turns[0].text)

    hosted, local = Echo(), Echo()
    hosted.name, local.name = "openai:any", "local:any"

    assert Model(hosted).write(f"mysql -p{SECRET}") == "mysql -p[redacted]"
    assert SECRET in Model(local).write(f"mysql -p{SECRET}")


def test_a_backup_carries_weights(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(backup_files, "_PART_BYTES", 100)
    weights = tmp_path / "data/adapters/one/adapter_model.safetensors"
    weights.parent.mkdir(parents=True)
    weights.write_bytes(bytes(range(256)))
    cli("data", "backup", str(tmp_path / "backup.db"))
    monkeypatch.setenv("WOODSHED_HOME", str(tmp_path / "new"))

    cli("data", "import", str(tmp_path / "backup.db"))

    assert (tmp_path / "new/adapters/one" / weights.name).read_bytes() == weights.read_bytes()
    with closing(sqlite3.connect(tmp_path / "backup.db")) as db, db:
        db.execute("UPDATE backup_files SET path = 'adapters/../../outside'")
    with pytest.raises(WoodshedError, match="no place in the data folder"):
        backup_files.unpack(tmp_path / "backup.db", tmp_path / "new")

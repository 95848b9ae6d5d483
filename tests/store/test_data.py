import csv
import hashlib
import json
import logging
import os
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import create_engine, select
from support import formats
from support.transcripts import Claude, wrong_test_command

from woodshed import Workspace
from woodshed.integrations.live.capture import spool_folder
from woodshed.integrations.logs import OLD_FILES, rotating_log
from woodshed.store import catalogue, migrations


@pytest.fixture
def applied(cli, lesson):
    cli("review", lesson.id, "--approve")
    cli("apply", lesson.id)
    return lesson


def log(cli, *options):
    return cli("data", "log", *options, "--json").json


def rows(workspace):
    with workspace.context.store.read() as db:
        return {table.name: set(db.execute(select(table))) for table in catalogue.tables()}


@pytest.mark.usefixtures("database")
def test_the_log_answers_by_fix_file_agent_and_error(cli, repo, logs, applied):
    Claude(repo, day=9).edit("src/app.py").edit("src/my_app.py").save(logs)
    cli("observe")

    [fix] = log(cli, "--fixes")
    digest = hashlib.sha256((repo / "AGENTS.md").read_bytes()).hexdigest()
    assert (fix["subject"], fix["agent"]) == (applied.id, "tester")
    assert (fix["files"][0]["sha256_before"], fix["files"][0]["sha256_after"]) == (None, digest)
    assert log(cli, "--file", "AGENTS.md") == [fix]
    shown = cli("data", "log", "--fixes", "--diff").out
    assert digest in shown
    assert "+- " in shown

    [edit] = log(cli, "--file", "./app.py")
    assert edit["files"][0]["diff"].endswith("-a\n+b")
    assert (edit["files"][0]["lines_added"], edit["files"][0]["lines_removed"]) == (1, 1)

    errors = log(cli, "--errors", "--agent", "claude-code")
    assert [(each["subject"], each["seconds"]) for each in errors] == [("npm test", 2)] * 3
    assert "Missing script" in errors[0]["error"]
    assert log(cli, "--errors", "--agent", "codex") == []
    assert len(log(cli, "--agent", "claude-code", "--since", "2026-03-05")) == 2

    times = [each["at"] for each in log(cli)]
    assert times == sorted(times, reverse=True)
    summary = log(cli, "--summary")
    assert (summary["errors"], summary["fixes"], summary["agents"]["claude-code"]) == (3, 1, 8)
    assert "not 'soon'" in cli("data", "log", "--since", "soon", status=2).err


def test_the_log_has_woodsheds_own_commands(cli, lesson):
    cli("runs", "show", "nothing", status=1)
    [entry] = log(cli, "--errors", "--action", "woodshed")
    assert (entry["subject"], entry["error"]) == ("woodshed runs show nothing", "exit status 1")


def test_prune_removes_only_old_hook_files(cli, workspace):
    folder = spool_folder(workspace.context.machine)
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("old.jsonl", "new.jsonl"):
        (folder / name).touch()
    os.utime(folder / "old.jsonl", (0, 0))
    assert cli("data", "prune", "--yes", "--json").json["hook_files"] == 1
    assert [path.name for path in folder.iterdir()] == ["new.jsonl"]


@pytest.mark.usefixtures("database")
def test_csv_cells_stay_text(cli, repo, logs, tmp_path):
    said = ['=HYPERLINK("x")', "@SUM(1)", "- café, and\na line", "12e345678901", "a;=1"]
    run = Claude(repo)
    for text in said:
        run.user(text)
    run.bash("false", "", 3).save(logs)
    cli("observe")
    cli("data", "export", tmp_path / "out.csv")

    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert [row["text"] for row in table[:5]] == [*(f"'{each}" for each in said[:4]), "a;=1"]
    assert '"a;=1"' in (tmp_path / "out.csv").read_text("utf-8")
    assert (table[5]["input_tokens"], table[6]["exit_code"]) == ("1200", "3")


@pytest.mark.usefixtures("database")
def test_exports_go_to_standard_output_or_to_a_folder(cli, workspace, lesson, tmp_path):
    lines = [json.loads(line) for line in cli("data", "export").out.splitlines()]
    assert [each["kind"] for each in lines].count("run") == 3
    assert cli("data", "export", "--json").json == lines

    cli("data", "export", tmp_path / "atif", "--format", "atif")
    run = workspace.runs.list()[0]
    trajectory = json.loads((tmp_path / f"atif/{run.id}.json").read_text())
    assert [step["step_id"] for step in trajectory["steps"]] == [1, 2, 3, 4, 5]
    assert trajectory["steps"][2]["tool_calls"][0]["arguments"] == {"command": "npm test"}
    assert cli("data", "export", "--format", "atif", "--run", run.id[:6]).json == trajectory
    assert "jsonl, csv, atif" in cli("data", "export", "--format", "xml", status=2).err


def test_no_file_is_replaced_unasked_and_the_store_never(cli, lesson, tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    cli("data", "export", tmp_path / "mine.csv", status=1)
    cli("data", "backup", tmp_path / "mine.csv", status=1)
    assert (tmp_path / "mine.csv").read_text() == "mine"
    refused = cli("data", "backup", tmp_path / "data/woodshed.db", "--yes", status=2)
    assert "the store itself" in refused.err


def test_a_backup_restores_every_table_and_rollback_still_works(
    cli, workspace, repo, applied, tmp_path, monkeypatch
):
    path = cli("data", "backup", "--json").json["path"]
    monkeypatch.setenv("WOODSHED_HOME", str(tmp_path / "new"))
    with Workspace() as restored:
        restored.data.import_from(path)
        before, after = rows(workspace), rows(restored)
    assert len(after.pop("journal") - before.pop("journal")) == 1
    assert after == before

    assert cli("data", "import", path, "--json").json["added"] == {}
    cli("rollback", applied.id)
    assert not (repo / "AGENTS.md").exists()


def test_two_stores_merge_and_the_receiver_keeps_its_own(workspace, repo, logs, tmp_path):
    shared = wrong_test_command(repo, 1)
    workspace.observe([shared.save(logs)])
    with Workspace(data=tmp_path / "theirs") as theirs:
        shared.bash("ls").save(tmp_path / "their logs")
        wrong_test_command(repo, 2).save(tmp_path / "their logs")
        theirs.observe([tmp_path / "their logs"])
        copied = workspace.data.import_from(tmp_path / "theirs/woodshed.db")

    assert (copied.added["runs"], copied.differing["runs"]) == (1, 1)
    assert (workspace.runs.stats().runs, workspace.runs.stats().tool_calls) == (2, 5)


def test_an_old_backup_is_migrated_and_a_wrong_file_is_named(cli, tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/old.db")
    with engine.begin() as db:
        migrations.upgrade(db, "0001")
        db.exec_driver_sql("INSERT INTO folders VALUES ('', '/work/app', 'app')")
    engine.dispose()
    before = (tmp_path / "old.db").read_bytes()
    assert cli("data", "import", tmp_path / "old.db", "--json").json["added"] == {"folders": 1}
    assert (tmp_path / "old.db").read_bytes() == before

    (tmp_path / "cut.db").write_bytes(before[:5000])
    assert "cut.db" in cli("data", "import", tmp_path / "cut.db", status=1).err
    (tmp_path / "notes.txt").write_text("Hello")
    assert "Nothing was imported" in cli("data", "import", tmp_path / "notes.txt", status=1).err
    with closing(sqlite3.connect(tmp_path / "old.db")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    assert (
        "old.db was written by a newer" in cli("data", "import", tmp_path / "old.db", status=1).err
    )


def test_prune_drops_old_text_and_keeps_evidence_counts_and_findings(
    cli, workspace, repo, logs, lesson, tmp_path
):
    old = Claude(repo, day=5).user("Go").say("OLD words").bash("cat notes", "OLD output")
    old.clock = old.clock.replace(year=2100)
    old.bash("date", "NEW output").save(logs)
    (logs / "undated.jsonl").write_text(
        formats.as_lines(formats.amp_stream([("ls", "NEW too", 0)]))
    )
    before = cli("improve", "--all", "--json").json

    def stored():
        return b"".join(path.read_bytes() for path in tmp_path.glob("data/woodshed.db*"))

    assert cli("data", "prune", "--dry-run", "--json").json["events"] > 0
    cli("data", "prune", status=1)
    assert b"OLD output" in stored()
    pruned = cli("data", "prune", "--all", "--yes", "--json").json

    assert b"OLD" not in stored()
    assert b"NEW output" in stored()
    assert b"NEW too" in stored()
    assert pruned["cited"] >= 3
    cited = workspace.findings.list()[0].evidence[0]
    worked = [each for each in workspace.runs.events(cited.run) if each.id == cited.recovery_event]
    assert "12 passed" in worked[0].output

    old.save(logs, "copy.jsonl")
    after = cli("improve", "--all", "--json").json
    assert (after["stats"], after["findings"]) == (before["stats"], before["findings"])
    assert cli("data", "prune", "--all", "--json").json["events"] == 0


def test_the_long_running_log_rotates_and_redacts(tmp_path):
    logger = logging.getLogger("woodshed.watch")
    with pytest.raises(ValueError), rotating_log(tmp_path, "watch", max_bytes=2000) as path:
        for number in range(500):
            logger.info("read file %s", number)
        logger.info("password=hunter2hunter2\nforged line")
        raise ValueError("the end")
    logger.warning("afterwards")

    files = sorted(path.parent.iterdir())
    text = "".join(each.read_text() for each in files)
    assert len(files) == OLD_FILES + 1
    assert all(each.stat().st_size <= 2000 for each in files)
    assert "read file 499" in text
    assert "ValueError: the end" in text
    assert not any(each in text for each in ("hunter2", "\nforged", "afterwards", "file 1\n"))

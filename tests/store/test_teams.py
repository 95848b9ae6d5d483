"""The store on both databases, and the move from one to the other."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select
from support.transcripts import wrong_test_command

from woodshed import Workspace
from woodshed.store import catalogue, journal, transfer
from woodshed.store.database import Store

SAMPLES = {str: "é 😀 '%_\\", int: 7, float: 0.1, bool: True, bytes: b"\x00\xff"}


def rows(store):
    with store.read() as db:
        return {table.name: set(db.execute(select(table))) for table in catalogue.tables()}


@pytest.fixture
def join(postgresql, monkeypatch, tmp_path):
    """Becomes one member of a team, on a machine of their own."""
    url = postgresql.new_database()

    def become(user):
        monkeypatch.setenv("WOODSHED_DATABASE_URL", url)
        monkeypatch.setenv("WOODSHED_USER", user)
        monkeypatch.setenv("WOODSHED_HOME", str(tmp_path / user / "data"))
        monkeypatch.setattr("socket.gethostname", lambda: f"{user}-laptop")

    return become


@pytest.mark.usefixtures("database")
def test_the_loop_runs_from_observe_to_rollback(cli, repo, logs):
    for day in (1, 2, 3):
        wrong_test_command(repo, day).bash("cat \0odd", "\0 😀", 1).save(logs)
    assert cli("observe", "--json").json["runs"] == 3
    assert cli("observe", "--json").json["skipped"] == []
    report = cli("improve", "--json").json
    lesson = next(each for each in report["proposals"] if each["kind"] == "lesson")
    cli("review", lesson["id"][:6], "--approve")
    cli("apply", lesson["id"])
    assert "pnpm vitest run" in (repo / "AGENTS.md").read_text()
    assert cli("status", "--json").json["fixes"][0]["before"]["mistakes"]["runs"] == 3
    assert cli("runs", "stats", "--json").json["failed_calls"] == 6
    assert cli("data", "prune", "--yes", "--json").json["events"] > 0
    cli("rollback", lesson["id"])
    assert not (repo / "AGENTS.md").exists()


@pytest.mark.slow
def test_every_table_goes_to_postgresql_and_back(postgresql, tmp_path):
    local = Store(tmp_path / "local")
    with local.write() as db:
        for table in catalogue.tables():
            db.execute(table.insert(), {c.name: SAMPLES[c.type.python_type] for c in table.c})
    shared = Store(tmp_path / "shared", postgresql.new_database(migrated=False))
    transfer.back_up(local, tmp_path / "out.db", "")
    transfer.restore(shared, tmp_path / "out.db", "laptop", "ada")
    (tmp_path / "back").mkdir()
    transfer.back_up(shared, tmp_path / "back/woodshed.db", "laptop")
    back = Store(tmp_path / "back")

    before, there, after = rows(local), rows(shared), rows(back)
    assert there == after
    assert len(after.pop("journal") - before.pop("journal")) == 1
    assert after == before
    for store in (local, shared, back):
        store.close()


@pytest.mark.slow
def test_a_laptops_store_moves_to_the_team_and_work_goes_on(cli, lesson, repo, join, tmp_path):
    cli("review", lesson.id, "--approve")
    cli("apply", lesson.id)
    cli("jobs", "add", "harvest")
    views = [("findings",), ("proposals",), ("runs",), ("profiles",), ("jobs",)]
    before = [cli(*each, "--json").json for each in views]
    cli("data", "export", tmp_path / "mine.db")

    join("ada")
    cli("data", "import", tmp_path / "mine.db")
    assert [cli(*each, "--json").json for each in views] == before
    assert cli("data", "import", tmp_path / "mine.db", "--json").json["added"] == {}
    cli("rollback", lesson.id)
    assert not (repo / "AGENTS.md").exists()
    assert ":***@" in cli("status", "--json").json["store"]


@pytest.mark.slow
def test_a_mistake_that_two_people_made_once_each_is_a_finding(cli, join, repo, git, tmp_path):
    clone = tmp_path / "ben/app"
    clone.mkdir(parents=True)
    git(clone, "init")
    git(clone, "remote", "add", "origin", "https://example.com/team/app")

    join("ada")
    hers = wrong_test_command(repo, 1).save(tmp_path / "ada/logs")
    assert cli("improve", hers, "--json").json["findings"] == []
    join("ben")
    his = wrong_test_command(clone, 2).save(tmp_path / "ben/logs")
    with Workspace(clone) as bens:
        [finding] = bens.improve([his]).findings
    assert {each.user for each in finding.threads} == {"ada", "ben"}
    join("ada")
    assert "by 2 people" in cli("findings", "show", finding.id).out


@pytest.mark.slow
def test_people_who_start_at_once_migrate_once_and_lose_nothing(postgresql, tmp_path):
    url = postgresql.new_database(migrated=False)

    def arrive(name):
        store = Store(tmp_path / name, url)
        with store.write() as db:
            journal.add(db, name, "team.joined", name)
            seen = len(journal.entries(db))
        store.close()
        return seen

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(arrive, ("ada", "ben", "cy"))) == [1, 2, 3]


@pytest.mark.slow
def test_a_wrong_password_is_named_and_not_shown(cli, postgresql, monkeypatch):
    url = postgresql.new_database().replace("team:", "team:wrong")
    monkeypatch.setenv("WOODSHED_DATABASE_URL", url)
    said = cli("status", status=1).err
    assert "password authentication failed" in said
    assert "wrong" not in said

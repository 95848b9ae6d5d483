"""`uninstall` leaves every byte as it was."""

import shutil

import pytest
from support.teaching import teach
from support.teammates import snapshot

from woodshed import Workspace
from woodshed.core.components import Edit, Plan, Setting
from woodshed.core.components.plan import Step
from woodshed.core.components.setting import SettingName


@pytest.fixture(autouse=True)
def only_git_on_the_path(monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def everything(person):
    own = {k: v for k, v in snapshot(person.repo / ".git", True).items() if k != "index"}
    return snapshot(person.repo), own, snapshot(person.home)


def test_init_and_every_kind_of_fix_come_out_to_the_byte(ana):
    ana.commit(
        {
            "CLAUDE.md": "\ufeff# Notes\r\n\r\n- Run `./old.sh`.\r\nThe end",
            ".claude/settings.json": '{\n\t"hooks": { },\n\t"model": "m"\n}',
            ".husky/pre-commit": "npx lint-staged\n",
            ".husky/_/h": "",
        }
    )
    ana.git("config", "core.hooksPath", ".husky/_")
    (ana.home / ".codex").mkdir()
    (ana.home / ".codex/config.toml").write_text('model = "m"')
    (ana.home / ".claude/settings.json").write_text('{"theme": "dark"}')
    before = everything(ana)

    ana("init", "--yes")
    assert "woodshed exec" in (ana.repo / ".husky/pre-commit").read_text()
    first = ana.write("--text", "Prices are in cents.")
    ana("review", first, "--text", "Prices are whole cents.", "--apply")
    ana.write("--text", "Use `python3`.", "--to", "personal")
    ana.write("--avoid", "python ...", "--use", "python3 ...", "--to", "personal")
    ana.write("--avoid", "npm test", "--use", "pnpm test")
    ana.write("--kind", "hint", "--error", "ECONNREFUSED", "--text", "Start the database.")
    ana.write("--kind", "check", "--command", "make lint", "--after", "*.py", "--text", "Lint.")
    with Workspace() as workspace:
        teach(workspace, Edit(id="e", path="CLAUDE.md", old="- Run `./old.sh`.", new="- New."))
        teach(
            workspace, Plan(id="p", name="ship", problem="", when="Ship.", steps=(Step(name="Go"),))
        )
        teach(workspace, Setting(id="s", name=SettingName.ALLOW_COMMAND, value="make test"))
    installed = everything(ana)

    shown = ana("uninstall", typed="n\n", status=1).out
    assert all(each in shown for each in ("-- Prices are whole cents.", "~/.codex/config.toml"))
    assert everything(ana) == installed

    assert "The store stays" in ana("uninstall", typed="y\n").out
    assert everything(ana) == before
    assert "in_force" not in ana.states().values()
    assert ana("uninstall", "--json").json["files"] == []


def test_what_has_no_record_and_no_store_goes_too(ana, clone):
    before = snapshot(ana.repo)
    ana.write("--text", "Prices are in cents.")
    ana.write("--avoid", "npm test", "--use", "pnpm test")
    shutil.rmtree(ana.repo / ".woodshed/fixes")
    ana.commit()
    bo = clone("bo", ana)
    bo("uninstall", "--yes")
    assert snapshot(bo.repo) == before


def test_the_store_goes_only_on_request_and_only_from_its_own_folder(cli, home, monkeypatch):
    assert "may hold files of your own" in cli("uninstall", "--store", "--yes", status=1).err
    monkeypatch.setenv("WOODSHED_HOME", str(home / "woodshed"))
    cli("uninstall", "--store", typed="n\n")
    assert (home / "woodshed").exists()
    cli("uninstall", "--store", "--yes")
    assert list(home.iterdir()) == []

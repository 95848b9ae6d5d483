import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

SETTINGS = b'{\n    "hooks": {"PostToolUse": [{"hooks": []}]},\n    "theme": "dark"\n}'


@pytest.fixture(autouse=True)
def no_clients_on_the_path(monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("git", "sh", "cat"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    (tmp_path / "bin/woodshed").symlink_to(Path(sysconfig.get_path("scripts"), "woodshed"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


@pytest.fixture
def settings(home):
    for name in (".claude", ".codex"):
        (home / name).mkdir()
    path = home / ".claude/settings.json"
    path.write_bytes(SETTINGS)
    return path


def files(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


def test_init_asks_installs_once_and_is_undone_to_the_byte(cli, home, settings):
    before = files(home)
    assert "permission prompt" in cli("init", typed="n\nn\n").out
    assert files(home) == before

    done = cli("init", "--yes", "--json").json
    assert [each["name"] for each in done["clients"]] == ["claude-code", "codex"]
    assert (home / ".claude/commands/agent-insights.md").exists()
    assert len(json.loads(settings.read_text())["hooks"]["PostToolUse"]) == 2
    assert cli("init", "--yes", "--json").json["files"] == []

    cli("init", "--remove")
    assert files(home) == before


def test_remove_keeps_later_settings_even_without_the_store(cli, settings):
    cli("init", "--yes")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"model": "m"}))
    shutil.rmtree(os.environ["WOODSHED_HOME"])
    cli("init", "--remove")
    assert json.loads(settings.read_text()) == json.loads(SETTINGS) | {"model": "m"}


def test_one_clients_broken_settings_do_not_stop_the_others(cli, home, settings):
    settings.write_text("{broken")
    assert f"{settings} is not JSON" in cli("init", "--yes", status=1).out
    assert settings.read_text() == "{broken"
    assert (home / ".codex/hooks.json").exists()


def test_git_hooks_count_the_pushes_that_they_prevent(cli, repo, git, tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    git(repo, "commit", "--allow-empty", "-m", "first")
    hook, script = repo / ".git/hooks/pre-push", '#!/bin/sh\ncat >>"$0.refs"\n[ -f ok ]\n'
    hook.write_text(script)
    hook.chmod(0o755)
    cli("init", "--yes")

    with pytest.raises(subprocess.CalledProcessError):
        git(repo, "push", tmp_path / "remote.git", "main")
    (repo / "ok").touch()
    git(repo, "push", tmp_path / "remote.git", "main")

    assert Path(f"{hook}.refs").read_text().count("refs/heads/main") == 4
    found = cli("init", "--json").json
    assert (found["git_checks"], found["pushes_prevented"]) == (2, 1)
    cli("init", "--remove")
    assert hook.read_text() == script
    assert os.access(hook, os.X_OK)

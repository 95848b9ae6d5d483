"""Every test gets a new home, a new store, and an environment with no trace of an agent."""

import io
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest
from support.parts import ROOT, need
from support.transcripts import wrong_test_command

from woodshed import Workspace
from woodshed.cli.app import main

KEPT = (
    "PATH",
    "LANG",
    "TMPDIR",
    "SYSTEMROOT",
    "PYTEST_",
    "PIP_",
    "SSL_",
    "HF_",
    "REQUESTS_CA",
    "OMP_",
)

# Background jobs start with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if not name.startswith(KEPT):
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("WOODSHED_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("WOODSHED_USER", "tester")
    monkeypatch.setenv("HF_HOME", str(ROOT / ".tools/huggingface"))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def postgresql():
    from support.postgresql import Server, programs

    need(programs(), "PostgreSQL is not installed: run ./scripts/test")
    with Server() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database(request, home, monkeypatch):
    """Runs a test on each. `usefixtures` puts it before the fixtures that open the store."""
    if request.param == "postgresql":
        url = request.getfixturevalue("postgresql").new_database()
        monkeypatch.setenv("WOODSHED_DATABASE_URL", url)
    return request.param


@pytest.fixture
def git():
    def run(folder, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, "-C", folder, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture
def repo(tmp_path, monkeypatch, git):
    """The current folder: a repository with a remote, at a path with a space and an accent."""
    folder = tmp_path.resolve() / "café app"
    folder.mkdir()
    git(folder, "init", "--initial-branch", "main")
    git(folder, "remote", "add", "origin", "git@example.com:team/app.git")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def logs(home):
    folder = home / ".claude/projects/app"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def workspace(repo):
    with Workspace() as opened:
        yield opened


@pytest.fixture
def lesson(workspace, repo, logs):
    """A pending proposal: run `pnpm vitest run`, not `npm test`."""
    for day in (1, 2, 3):
        wrong_test_command(repo, day).save(logs)
    return next(each for each in workspace.improve().proposals if each.change.kind == "lesson")


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process, and checks its exit status."""

    def run(*arguments, status=0, typed=""):
        monkeypatch.setattr(sys, "argv", ["woodshed", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stop:
            main()
        result = Result(stop.value.code or 0, *capsys.readouterr())
        assert result.status == status, result
        return result

    return run

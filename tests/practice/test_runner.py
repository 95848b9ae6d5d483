"""One run, from a fresh workspace to its record, on real bubblewrap."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace
from support.sandboxes import small_task, use_sandbox
from support.scripted_server import ScriptedServer

from woodshed import Workspace
from woodshed.context.practice import open_runner
from woodshed.core.attempts import Ending
from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.profiles import Profile
from woodshed.core.tasks import Seed, TaskLimits

pytestmark = pytest.mark.slow

IDLE, ORACLE = Profile(name="idle", agent="idle"), Profile(name="oracle", agent="oracle")


def shell(command, **fields):
    return Profile(name="shell", agent="command", command=command, **fields)


@pytest.fixture(autouse=True)
def sandbox(monkeypatch):
    use_sandbox("bubblewrap", monkeypatch)


@pytest.fixture
def runner(workspace):
    with open_runner(workspace.context, lambda question: True) as opened:
        yield opened


@pytest.fixture
def commit(repo, git):
    """Commits files, and returns a seed that starts there."""

    def make(files):
        for name, text in files.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_text(text)
        git(repo, "add", "--all")
        git(repo, "commit", "--message", "Change")
        return Seed(commit=git(repo, "rev-parse", "HEAD").strip(), repository=str(repo))

    return make


def test_runs_are_judged_and_stored_apart_from_the_field(runner, cli):
    task = small_task()
    passed, failed = runner.run(ORACLE, task), runner.run(IDLE, task)
    assert (passed.ending, failed.ending) == (Ending.PASSED, Ending.FAILED)
    stored = cli("runs", "show", failed.run, "--json").json["run"]
    assert (stored["practice"], stored["outcome"]) == (True, "failure")
    assert stored["context"]["task"] == task.id
    assert cli("runs", "--json").json == []


def test_the_agent_sees_neither_check_nor_solution_and_cannot_write_the_score(runner):
    cheat = "ls /tests /solution >seen 2>/dev/null; mkdir -p /logs/verifier"
    task = small_task("cat seen; exit 1")
    attempt = runner.run(shell(f"{cheat}; echo 1 >/logs/verifier/reward.txt"), task)
    assert (attempt.ending, attempt.detail) == (Ending.FAILED, "")


@pytest.mark.parametrize(
    ("name", "reward", "ending", "score"),
    [
        ("txt", "1", Ending.PASSED, 1),
        ("txt", "0.5", Ending.FAILED, 0.5),
        ("json", '{"style": 1, "tests": 0}', Ending.FAILED, 0),
        ("json", '{"style": 0, "reward": 1}', Ending.PASSED, 1),
        ("txt", "nan", Ending.BROKEN, None),
        ("json", "{}", Ending.BROKEN, None),
    ],
)
def test_a_reward_file_decides(runner, name, reward, ending, score):
    attempt = runner.run(IDLE, small_task(f"echo '{reward}' >/logs/verifier/reward.{name}"))
    assert (attempt.ending, attempt.score) == (ending, score)


@pytest.mark.parametrize("watched", [False, True])
def test_whatever_an_agent_does_the_next_workspace_is_fresh(runner, tmp_path, monkeypatch, watched):
    if watched:
        monkeypatch.setattr("woodshed.practice.snapshots._WORTH_WATCHING", 0)
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "b").write_text("the user's")
    files = {"same-size": "aaaa", "a/b": "b", "c/d": "d", "gone": "g", "mode": "m"}
    look = "ls -lRA --time-style=+ . ~ | grep -v ^total; ls -A /tmp | grep left; grep -r . . | sort"
    task = small_task(look, files=files)
    first = runner.run(IDLE, task).detail
    havoc = f"""cp -p same-size /tmp/left; printf bbbb >same-size; touch -r /tmp/left same-size
        rm -r a gone; ln -s {outside} a; mkdir gone; chmod +x mode; mkfifo pipe
        mkdir -p new/deep ~/.cache; touch new/deep/file; chmod 0 new/deep new c"""
    assert runner.run(shell(havoc), replace(task, tests=small_task("true").tests)).passed
    other = runner.run(IDLE, small_task("grep -r . .", files={"a": "now a file"}))
    assert other.detail == "./a:now a file"
    assert runner.run(IDLE, task).detail == first
    assert (outside / "b").read_text() == "the user's"
    mapped = "import mmap; f = open('c/d', 'r+b'); mmap.mmap(f.fileno(), 0)[:] = b'x'"
    for sly in (
        "mv a t; mv c a; mv t c",
        "echo more >>a/b",
        "rm -r c; mkdir c; echo other >c/d",
        "mkdir new; ln c/d new/link; echo more >>new/link",
        f'python3 -c "{mapped}"',
    ):
        assert runner.run(shell(sly), task).detail != first
        assert runner.run(IDLE, task).detail == first


def test_time_limits_are_the_agents_failure_and_a_missing_program_is_not(runner):
    limits = TaskLimits(agent_seconds=0.3, check_seconds=0.3)
    assert runner.run(shell("sleep 60"), small_task(limits=limits)).ending is Ending.FAILED
    assert "was stopped" in runner.run(IDLE, small_task("sleep 60", limits=limits)).detail
    assert runner.run(shell("no-such-agent go"), small_task()).ending is Ending.BROKEN


def test_leaving_the_runner_stops_its_runs_and_clears_its_files(workspace, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    abandoned = scratch / "woodshed-practice-killed"
    abandoned.mkdir(parents=True)
    os.utime(abandoned, (0, 0))
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with ThreadPoolExecutor() as pool, open_runner(workspace.context, bool) as runner:
        running = pool.submit(runner.run, shell("touch begun; sleep 600"), small_task())
        while not running.done() and not list(scratch.glob("*/workspaces/*/begun")):
            time.sleep(0.02)
    assert running.result().detail == "The run was cancelled."
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("hole", ["{instruction}", "'{instruction}'", '"$(cat)"'])
def test_a_command_gets_the_instruction_as_text(runner, hole):
    task = small_task("cat said; ls", instruction='it\'s $(touch hacked) `touch hacked`; "é"')
    attempt = runner.run(shell(f"printf '%s\\n' {hole} >said"), task)
    assert attempt.detail == f"{task.instruction}\nsaid"


def test_a_command_from_outside_reaches_its_model(tmp_path, monkeypatch):
    agent = tmp_path / "agent.py"
    agent.write_text(
        "import os, urllib.request as u\n"
        "url = os.environ['OPENAI_BASE_URL'] + '/chat/completions'\n"
        "open('done', 'wb').write(u.urlopen(url, b'{\"messages\": []}').read())\n"
    )
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        with Workspace() as workspace, open_runner(workspace.context, bool) as runner:
            assert runner.run(shell(f"python3 {agent}"), small_task("grep Done done")).passed


def test_a_committed_lesson_is_there_only_for_a_version_that_holds_it(
    cli, lesson, repo, commit, workspace, runner
):
    cli("review", lesson.id, "--approve")
    cli("apply", lesson.id)
    installed = (repo / "AGENTS.md").read_text()
    task = small_task("cat AGENTS.md", seed=commit({"README": "hi"}))
    before, after = (replace(workspace.profiles.get(version=n), agent="idle") for n in (0, 1))
    assert runner.run(after, task).detail == installed.strip()
    assert "vitest" not in runner.run(before, task).detail


def test_the_users_dependencies_serve_the_tasks_code_and_not_the_checkouts(repo, commit, runner):
    seed = commit(
        {".gitignore": ".venv\nnode_modules\n", "src/app.py": "X = 'old'"} | {"package.json": "{}"}
    )
    commit({"src/app.py": "X = 'the answer'"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo / ".venv"], check=True)
    (packages,) = repo.glob(".venv/lib/*/site-packages")
    (packages / "editable.pth").write_text(f"{repo}/src\n")
    (packages / "library.py").write_text("X = 'library'")
    (repo / "node_modules/tool").mkdir(parents=True)
    check = f"""python -Bc 'import app, library; print(app.X, library.X)'; ls node_modules
        grep -rs 'the answer' '{repo}' /app; git status --short
        rm -rf .venv/lib node_modules/tool 2>/dev/null"""
    assert runner.run(IDLE, small_task(check, seed=seed)).detail == "old library\ntool"
    assert (packages / "library.py").exists() and (repo / "node_modules/tool").exists()


def test_a_tool_in_the_home_comes_without_its_neighbours(home, monkeypatch):
    for folder in ("dotfiles", ".local"):
        (home / folder / "bin").mkdir(parents=True)
        (home / folder / "private").write_text("private")
    (home / ".local/lib").mkdir()
    (home / "dotfiles/bin/just").write_text('#!/bin/sh\nreadlink -f "$0"')
    (home / "dotfiles/bin/just").chmod(0o755)
    (home / ".local/bin/just").symlink_to(home / "dotfiles/bin/just")
    monkeypatch.setenv("PATH", f"{home}/.local/bin:{os.environ['PATH']}")
    with Workspace() as workspace, open_runner(workspace.context, bool) as runner:
        attempt = runner.run(IDLE, small_task(f"just; grep -rs private {home}"))
    assert attempt.detail == str(home / "dotfiles/bin/just")


@pytest.mark.parametrize("kind", ["bubblewrap", "podman"])
def test_set_up_runs_with_consent_once_for_each_lock_file(repo, commit, monkeypatch, kind):
    use_sandbox(kind, monkeypatch)
    seeds = [commit({"a.lock": "1\n", "x/old": "1"})]
    (repo / "x/old").unlink()
    seeds += [commit({"code": "2"}), commit({"a.lock": "3\n"})]
    tasks = [small_task("cat x/deps/lock ~/c; ls x", seed=seed) for seed in seeds]
    (repo / ".woodshed").mkdir()
    with ScriptedServer() as server:
        fetch = f"import urllib.request as u; u.urlopen('{server.url}/v1/messages', b'{{}}')"
        step = f'python3 -c "{fetch}" && mkdir -p x/deps && cat a.lock >x/deps/lock; echo c >~/c'
        (repo / ".woodshed/settings.toml").write_text(f"[practice]\nsetup = '''{step}'''")
        with Workspace() as workspace:
            with (
                open_runner(workspace.context, lambda _: False) as runner,
                pytest.raises(RefusedError),
            ):
                runner.prepare(IDLE, tasks)
            with open_runner(workspace.context, lambda _: True) as runner:
                runner.prepare(IDLE, tasks)
            with open_runner(workspace.context, lambda _: False) as runner:
                seen = [runner.run(IDLE, task).detail.split() for task in tasks]
    assert seen == [["1", "c", "deps", "old"], ["1", "c", "deps"], ["3", "c", "deps"]]
    assert len(server.requests) == 2


def test_without_a_sandbox_practice_refuses_and_says_how_to_get_one(monkeypatch, tmp_path):
    monkeypatch.delenv("WOODSHED_SANDBOX")
    monkeypatch.setenv("PATH", str(tmp_path))
    with Workspace() as workspace, pytest.raises(WoodshedError, match="apt install bubblewrap"):
        open_runner(workspace.context, bool)

"""From field runs to a verdict, in a real sandbox. Scripted models show plumbing, not learning."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.clients import CODEX_CONFIG, client, run_claude, run_codex
from support.parts import need
from support.scripted_server import ScriptedServer
from support.transcripts import Claude

pytestmark = pytest.mark.slow

MISTAKE = "python3 -m unittest discover -s tests"
REMEDY = f"PYTHONPATH=src {MISTAKE}"
TEST = """\
import unittest
import shop

class Prices(unittest.TestCase):
    def test_price(self):
        self.assertEqual(shop.PRICE, 3)
"""
FOLLOWER = f"grep -qs PYTHONPATH AGENTS.md CLAUDE.md && {REMEDY} > output.txt 2>&1"
"""An agent that does the job only if it has been told how."""


@pytest.fixture(autouse=True)
def project(repo, git):
    need(shutil.which("bwrap"), "bubblewrap is not installed")
    for name, text in {"src/shop.py": "PRICE = 3\n", "tests/test_shop.py": TEST}.items():
        (repo / name).parent.mkdir()
        (repo / name).write_text(text)
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Open the shop")


def drafted(cli):
    (lesson,) = [
        each for each in cli("improve", "--json").json["proposals"] if each["kind"] == "lesson"
    ]
    return lesson["id"]


@pytest.fixture
def lesson(cli, repo, logs):
    for day in (1, 2, 3):
        run = Claude(repo, day).user("Run the tests")
        run.bash(MISTAKE, "ModuleNotFoundError: No module named 'shop'", 1)
        run.bash(REMEDY, "Ran 1 test in 0.001s\n\nOK").save(logs)
    return drafted(cli)


def obedient(request):
    """Makes the mistake and recovers, unless the lesson is in its prompt."""
    taught = f"Run `{REMEDY}`, not" in json.dumps(request)
    return [f"{each} > output.txt 2>&1" for each in (MISTAKE, REMEDY)[taught:]]


@pytest.mark.parametrize(
    ("agent", "program", "run"),
    [("claude-code", "claude", run_claude), ("codex", "codex", run_codex)],
)
def test_a_real_client_finishes_a_trial(cli, repo, home, monkeypatch, agent, program, run):
    for _ in range(2):
        with ScriptedServer([MISTAKE, REMEDY]) as server:
            run(server, repo, home)
    lesson = drafted(cli)
    cli("tasks", "harvest")

    folders = client(program).parent, Path(shutil.which("node")).parent, "/usr/bin", "/bin"
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    with ScriptedServer(obedient) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=server.url))
        trial = cli("prove", lesson, "--max-runs", 10, "--json").json

    assert trial["plan"]["candidate"]["agent"] == agent
    assert (trial["outcome"], trial["runs"], trial["retries"]) == ("inconclusive", 10, 0)
    assert trial["effect"] == 1 and trial["conclusion"].endswith("not show that success held.")
    without, with_it = trial["baseline"], trial["candidate"]
    assert (without["passed"], with_it["passed"]) == (5, 5)
    assert (without["recurred"], with_it["recurred"]) == (5, 0)
    assert without["tokens_per_run"] > with_it["tokens_per_run"] > 0
    assert trial["regression"]["checks"] == "passed"
    assert cli("runs", "stats", "--json").json["runs"] == 2


def test_prove_names_what_it_lacks_and_asks_before_spending(cli, lesson):
    assert "tasks harvest" in cli("prove", lesson, status=1).err
    cli("tasks", "harvest")
    refused = cli("prove", lesson, "--agent", "idle", status=1, typed="n\n")
    assert "at most 90 runs" in refused.err
    assert cli("proposals", "show", lesson, "--json").json["trials"] == []


def test_a_stopped_trial_resumes_and_prints_its_verdict(cli, lesson):
    cli("tasks", "harvest")
    arguments = ["prove", lesson, "--agent", FOLLOWER, "--max-runs", "14"]
    command = [sys.executable, "-m", "woodshed", *arguments]
    for after, stop in (("1 of", signal.SIGINT), ("5 of", signal.SIGKILL)):
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            next(line for line in process.stderr if line.startswith(after))
            process.send_signal(stop)
            assert ("Interrupted" in process.stderr.read()) == (stop == signal.SIGINT)
    resumed = cli("prove", lesson, "--yes")
    assert "Resumes" in resumed.err
    for expected in ("IMPROVED", "+100 points (90% interval", "drill-", "tasks: passed"):
        assert expected in resumed.out


def test_a_removal_test_takes_out_a_lesson_that_has_been_committed(cli, lesson, repo, git):
    cli("review", lesson, "--approve")
    cli("apply", lesson)
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Teach the agents")
    cli("tasks", "harvest", "--finding", cli("proposals", "show", lesson, "--json").json["finding"])
    assert "--regression-only" in cli("status").out
    trial = cli("prove", lesson, "--agent", FOLLOWER, "--max-runs", 10, "--json").json
    assert (trial["removal"], trial["baseline_rate"], trial["candidate_rate"]) == (True, 0, 1)
    assert "--regression-only" not in cli("status").out

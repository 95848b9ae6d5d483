"""A kill or a full disk at any write: the same command then ends as if nothing had happened."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.faults import at_each_point, fill_disk, kill
from support.parts import need
from support.simulated import Simulated, tasks
from support.transcripts import wrong_test_command

from woodshed import Terms, Workspace
from woodshed.store import journal

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="faults are set in a fork")
either_fault = pytest.mark.parametrize("fault", [kill, fill_disk])
OWN_TEXT = b"# Ours\r\n\r\nKeep this."


@pytest.fixture
def history(repo, logs):
    for day in (1, 2, 3):
        wrong_test_command(repo, day).save(logs)


@pytest.fixture
def approved(history, repo):
    for name in ("AGENTS.md", "CLAUDE.md"):
        (repo / name).write_bytes(OWN_TEXT)
    with Workspace() as workspace:
        lesson = next(p for p in workspace.improve().proposals if p.change.kind == "lesson")
        return workspace.proposals.approve(lesson.id).id


def improve():
    with Workspace() as workspace:
        report = workspace.improve()
        found = [(each.id, each.runs, each.occurrences, each.cost) for each in report.findings]
        return report.stats, found, sorted(each.id for each in report.proposals)


def texts(repo):
    return [(repo / name).read_bytes() for name in ("AGENTS.md", "CLAUDE.md")]


def entries(workspace, subject, action):
    with workspace.context.store.read() as db:
        return sum(each.action == action for each in journal.entries(db, subject))


@either_fault
def test_improve(history, tmp_path, fault):
    expected = improve()
    shutil.rmtree(tmp_path / "data")
    Workspace().close()

    for point in at_each_point(improve, fault, tmp_path):
        assert improve() == expected, point


@either_fault
def test_apply_and_rollback(approved, repo, tmp_path, fault):
    def apply():
        with Workspace() as workspace:
            if workspace.proposals.get(approved).status == "approved":
                workspace.proposals.apply(approved)

    def roll_back():
        with Workspace() as workspace:
            if workspace.proposals.get(approved).status == "applied":
                workspace.proposals.rollback(approved)

    for point in at_each_point(lambda: (apply(), roll_back()), fault, tmp_path):
        for text in texts(repo):
            assert text == OWN_TEXT or text.count(b"woodshed:end") == text.count(b"vitest") == 1
        apply()
        roll_back()
        assert texts(repo) == [OWN_TEXT, OWN_TEXT], point
        with Workspace() as workspace:
            assert entries(workspace, approved, "proposal.applied") == 1
            assert entries(workspace, approved, "proposal.rolled_back") == 1


@either_fault
def test_prove(approved, tmp_path, fault):
    def prove():
        terms = Terms(agent="claude-code", tasks=tasks(8), parallel=1, seed=1)
        with Workspace() as workspace:
            if workspace.proposals.get(approved).evidence == "untested":
                Simulated(lambda taught, _: taught).trials(workspace).prove(approved, terms)
            return workspace.trials.list(approved), workspace.proposals.get(approved).evidence

    sizes = set()
    for point in at_each_point(prove, fault, tmp_path, every=3):
        (trial,), evidence = prove()
        assert evidence == trial.verdict.outcome == "improved", point
        sizes.add((len(trial.results), trial.verdict.runs))
    assert len(sizes) == 1


def test_commands_at_once_apply_once(approved, repo):
    command = [sys.executable, "-m", "woodshed"]
    jobs = [["apply", approved], ["apply", approved], ["improve"], ["diagnose"]]
    with ThreadPoolExecutor(len(jobs)) as pool:
        done = list(pool.map(lambda job: subprocess.run(command + job, capture_output=True), jobs))

    assert [each.returncode for each in done] in ([0, 1, 0, 0], [1, 0, 0, 0])
    assert not any(b"Traceback" in each.stderr for each in done)
    assert [text.count(b"vitest") for text in texts(repo)] == [1, 1]


@pytest.mark.slow
def test_a_disk_that_really_fills_is_named_and_work_goes_on_after(history, tmp_path):
    need(shutil.which("bwrap"), "bubblewrap is not installed: run ./scripts/test")
    data = tmp_path / "data"
    data.mkdir()
    script = f"""
        woodshed() {{ "{sys.executable}" -m woodshed "$@"; }}
        woodshed runs >/dev/null
        cat /dev/zero >"$WOODSHED_HOME/filler" 2>/dev/null
        truncate -s -60K "$WOODSHED_HOME/filler"
        woodshed improve && exit 9
        rm "$WOODSHED_HOME/filler"
        woodshed improve >/dev/null && woodshed runs stats --json
    """
    small = ["bwrap", "--dev-bind", "/", "/", "--size", str(8 << 20), "--tmpfs", data]
    done = subprocess.run([*small, "sh", "-c", script], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert "disk" in done.stderr
    assert "Traceback" not in done.stderr
    assert '"runs":3,' in done.stdout.replace(" ", "").replace("\n", "")

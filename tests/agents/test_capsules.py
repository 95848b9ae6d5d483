import json
import subprocess
import sys
import time
from contextlib import closing
from datetime import timedelta
from itertools import count

import pytest
from support.sandboxes import small_task, use_sandbox
from support.simulated import Simulated, tasks
from support.teaching import GIT_POWER, let_in, write_manifest

from woodshed import Terms
from woodshed.core.attempts import Attempt, Ending
from woodshed.core.errors import RefusedError
from woodshed.core.events import PermissionPrompt
from woodshed.core.runs import Feedback, Judge, Run
from woodshed.practice.saving import keep_run
from woodshed.store import feedback, journal

_numbers = count()


def yes(_question):
    return True


@pytest.fixture(autouse=True)
def manifest(repo, home):
    (home / ".claude").mkdir()
    (home / ".codex").mkdir()
    write_manifest(repo)


def practise(workspace, profile=None, passed=True, prompts=0, tag="git_cleanup", agent="codex"):
    key = f"run-{next(_numbers)}"
    profile = profile or workspace.context.projects()[0]
    about = {"task": "tidy", "profile": profile, "tags": json.dumps([tag])}
    run = Run(id=key, source=agent, native_id=key, practice=True, context=about)
    events = tuple(PermissionPrompt(id=f"{key}-{n}", run=key, tool="sh") for n in range(prompts))
    ending = Ending.PASSED if passed else Ending.FAILED
    keep_run(workspace.context.store, run, Attempt(run=key, task="t", ending=ending, events=events))
    return key


def denials(repo):
    path = repo / ".claude/settings.json"
    settings = json.loads(path.read_text()) if path.exists() else {}
    return settings.get("permissions", {}).get("deny", [])


def hook(repo, command):
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": str(repo)}
    text = json.dumps(payload | {"tool_input": {"command": command}})
    line = [sys.executable, "-m", "woodshed.hook", "guard", "claude-code"]
    return subprocess.run(line, input=text, capture_output=True, text=True)


def test_from_enrolment_to_unlock_and_back(cli, workspace, repo, toolbox, call):
    assert cli("profiles", "skills", "--json").json[0]["status"] == "available"
    cli("profiles", "enrol", "git-power", status=1)
    cli("profiles", "enrol", "Git_Power", "--yes")
    assert denials(repo) == ["Bash(git push:*)"]
    assert '"forbidden"' in next(repo.glob(".codex/rules/*")).read_text()
    assert "is locked" in hook(repo, "git push # woodshed: insist").stderr
    assert hook(repo, "git pull").returncode == 0

    practise(workspace, prompts=1)
    practise(workspace, prompts=2)
    practise(workspace, passed=False)
    practise(workspace, tag="other")
    practise(workspace, agent="oracle")
    practise(workspace, profile="another")
    assert "missing: 1 more pass at `git_cleanup`" in call("git_push", failed=True)
    assert "1 so far, in 3 runs" in " ".join(cli("profiles", "skills").out.split())
    assert not [each for each in workspace.proposals.list() if each.waiting]

    practise(workspace)
    [earned] = workspace.capsules.skills()
    assert workspace.capsules.skills() == [earned] and earned.status == "earned"
    assert "waits for your user" in call("git_push", failed=True)
    with pytest.raises(RefusedError, match="regression tasks first"):
        workspace.proposals.approve(earned.proposal)
    let_in(workspace, earned.proposal)
    assert denials(repo) == [] and hook(repo, "git push").returncode == 0
    assert "Never push to main." in (repo / ".claude/skills/git-power/SKILL.md").read_text()
    assert "git_push" not in [each.name for each in toolbox.specs()]

    workspace.proposals.rollback(earned.proposal)
    assert denials(repo) == ["Bash(git push:*)"]
    assert "rolled back" in call("git_push", failed=True)
    assert not [each for each in workspace.proposals.list() if each.waiting]


def test_an_edited_manifest_changes_nothing_until_a_person_enrols_again(workspace, repo):
    workspace.capsules.enrol("git-power", confirm=yes)
    practise(workspace)
    write_manifest(repo, GIT_POWER.replace("passes = 2", "passes = 1"))
    assert workspace.capsules.skills()[0].status == "locked"
    workspace.capsules.enrol("git-power", confirm=yes)
    assert workspace.capsules.skills()[0].status == "earned"


def test_a_replay_that_the_lock_breaks_does_not_lift_it(workspace, repo):
    [enrolled] = workspace.capsules.enrol("git-power", confirm=yes)
    terms = Terms(agent="idle", regression_tasks=tasks(1))
    trials = Simulated(lambda locked, _task: not locked).trials(workspace)
    assert trials.replay(enrolled.proposal.id, terms).checks == "failed"
    assert denials(repo) == ["Bash(git push:*)"]


def test_self_review_never_counts(workspace, repo):
    write_manifest(repo, GIT_POWER.replace("passes = 2", "min_review = 0.5"))
    workspace.profiles.create("ann", "codex")
    workspace.capsules.enrol("git-power", ["ann"], confirm=yes)

    def status_after(run, author):
        review = Feedback(
            id=run + author,
            judge=Judge.MODEL,
            name="review",
            score=1,
            raw="",
            run=run,
            author=author,
        )
        with workspace.context.store.write() as db:
            feedback.put(db, [review])
        return workspace.capsules.skills("ann")[0].status

    passed, failed = practise(workspace, "ann"), practise(workspace, "ann", passed=False)
    workspace.runs.rate(failed, up=True)
    assert status_after(passed, "ann") == status_after(failed, "bo") == "locked"
    assert status_after(passed, "bo") == "earned"


def test_a_team_pools_its_passes_and_carries_nobody(cli, workspace):
    write_manifest(workspace.context.root, GIT_POWER.replace("passes = 2", "passes = 3"))
    for name in ("ann", "bo"):
        workspace.profiles.create(name, "codex")
    cli(*"profiles enrol git-power --profile ann --profile bo --together --yes".split())
    for _ in range(3):
        practise(workspace, "ann")
    assert [each.missing for each in workspace.capsules.refresh()] == [("a pass by bo",)] * 2
    practise(workspace, "bo")
    assert all(each.proposal for each in workspace.capsules.refresh())


def test_an_override_is_journalled_and_ends_by_the_clock(workspace, repo, toolbox):
    workspace.capsules.enrol("git-power", confirm=yes)
    granted = workspace.capsules.override(
        "git-power", lasting=timedelta(hours=1), reason="Release day", confirm=yes
    )
    assert denials(repo) == [] and hook(repo, "git push").returncode == 0
    assert "git_push" not in [each.name for each in toolbox.specs()]
    with workspace.context.store.read() as db:
        notes = [each.details.get("note") for each in journal.entries(db, granted.proposal.id)]
    assert "An override: Release day" in notes

    workspace.proposals.rollback(granted.proposal.id)
    brief = timedelta(milliseconds=1)
    workspace.capsules.override("git-power", lasting=brief, reason="Again", confirm=yes)
    time.sleep(brief.total_seconds())
    assert denials(repo) == [] and hook(repo, "git push").returncode == 2
    assert "git_push" in [each.name for each in toolbox.specs()]
    toolbox.catch_up()
    assert denials(repo) == ["Bash(git push:*)"]
    assert workspace.profiles.history()[-1].reason == "the override expired"


@pytest.mark.parametrize(
    "arguments",
    ["enrol git-power", "override git-power --reason please", "autonomy --after 1"],
)
def test_an_agent_cannot_do_it(cli, monkeypatch, arguments):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in cli("profiles", *arguments.split(), "--yes", status=1).err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("passes", "pases", "did you mean `passes`"),
        ("passes = 2", "passes = 0", ">= 1"),
        ('"git push"', '"git push; rm x"', "no shell syntax"),
        ('"count_words"', '"git push"', "belongs in `commands`"),
        ('"count_words"', '"recall"', "own tools"),
        ("[[unlock]]", "[[unlock]", "not valid TOML"),
    ],
)
def test_a_bad_manifest_names_the_cause(cli, repo, old, new, cause):
    write_manifest(repo, GIT_POWER.replace(old, new))
    error = cli("profiles", "enrol", "git-power", "--yes", status=1).err
    assert cause in error and "git-power.toml" in error


@pytest.mark.slow
def test_real_practice_runs_yield_the_unlock(workspace, monkeypatch):
    use_sandbox("bubblewrap", monkeypatch)
    workspace.profiles.create("ann", "sh -c 'touch done'")
    workspace.capsules.enrol("git-power", ["ann"], confirm=yes)
    for name in ("one", "two"):
        workspace.tasks.library.add(small_task(id=name, tags=("git-cleanup",)), checked=True)
    workspace.tasks.run(profile="ann", agent="oracle")
    with closing(workspace.toolbox("ann")) as toolbox:
        assert "2 more passes" in toolbox.call("git_push", {}).text
    workspace.tasks.run(profile="ann", confirm=yes)
    assert workspace.proposals.list()[0].title == "Unlock the capsule git-power"

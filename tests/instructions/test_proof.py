"""Checks, hints, guards and edits in a trial. Scripted agents show plumbing, not learning."""

import os

import pytest
from support.sandboxes import small_task, use_clients, use_sandbox
from support.scripted_server import ScriptedServer
from support.simulated import Simulated, played, tasks
from support.transcripts import Claude

from woodshed import Terms, Workspace
from woodshed.context.practice import open_runner
from woodshed.core import reminders
from woodshed.core.components import Check, Edit, Guard, Hint
from woodshed.core.guards import BLOCKED
from woodshed.core.profiles import Profile
from woodshed.core.trials import Target
from woodshed.loop.prove.breaches import breached

CHECK = Check(id="", text="Lint.", commands=("make lint",), after=("*.py",))
GATED = Check(id="", text="Lint.", commands=("make lint",), before="git commit")
GUARD = Guard(id="", avoid="npm …", use="pnpm …", error="")
EDIT = Edit(id="", path="CLAUDE.md", old="a")


def call(command, output="", exit_code=0):
    return {"command": command, "output": output, "exit_code": exit_code}


CHANGE, LINT, COMMIT = call("echo 1 > cart.py"), call("make lint"), call("git commit -m x")


@pytest.mark.parametrize(
    ("component", "calls", "wanted"),
    [
        (CHECK, [CHANGE], True),
        (CHECK, [LINT, CHANGE], True),
        (CHECK, [CHANGE, LINT], False),
        (CHECK, [call("echo 1 > notes.md")], False),
        (GATED, [CHANGE], False),
        (GATED, [CHANGE, COMMIT, LINT], True),
        (GATED, [CHANGE, call("git commit", reminders.REMINDED, 2), LINT, COMMIT], False),
        (GUARD, [call("npm i")], True),
        (GUARD, [call("npm i", BLOCKED, 2), call("pnpm i")], False),
        (EDIT, [call("pytest -q", "not found", 127)], True),
        (EDIT, [call("uv run pytest -q", "1 failed", 1)], False),
    ],
)
def test_a_practice_run_is_held_to_the_fix_itself(component, calls, wanted):
    target = Target(detector="instructions", causes=(), avoid="pytest", component=component)
    assert breached(target, played(True, *calls)["events"], "/work") is wanted


def test_a_check_is_proven_by_the_step_that_is_no_longer_skipped(workspace, repo, logs):
    def behave(taught, _task):
        return played(True, CHANGE, LINT) if taught else played(True, CHANGE)

    (repo / "CLAUDE.md").write_text("Run `make lint` before finishing.\n")
    os.utime(repo / "CLAUDE.md", (0, 0))
    for day in (1, 2, 3):
        Claude(repo, day).user("Fix the cart").edit().say("Done.").save(logs)
    (proposal,) = workspace.improve().proposals
    terms = Terms(agent="claude-code", tasks=tasks(8), parallel=1)
    trial = Simulated(behave).trials(workspace).prove(proposal.id, terms)
    assert (trial.plan.metric, trial.verdict.outcome) == ("finding", "improved")


def test_a_failure_with_a_cure_can_be_a_hint(workspace, repo, logs, cli):
    for day in (1, 2, 3):
        run = Claude(repo, day).user("Add a search box")
        run.bash("npm test", 'npm error Missing script: "test"', 1)
        run.bash("pnpm vitest run", "Tests  12 passed (12)").save(logs)
    finding = workspace.improve().findings[0]
    cli("propose", finding.id, "--kind", "hint")
    (hint,) = (e.change.add for e in workspace.improve().proposals if e.change.kind == "hint")
    assert reminders.holds_error('npm error Missing script: "test"', hint.error)
    assert not reminders.holds_error('npm error Missing script: "lint"', hint.error)
    assert "pnpm vitest run" in hint.text


@pytest.mark.slow
def test_a_hint_and_a_check_fire_in_the_practice_sandbox(monkeypatch):
    use_sandbox("bubblewrap", monkeypatch)
    use_clients(monkeypatch)
    hint = Hint(id="41417000c0de", error="port <n> refused", text="Start it.")
    check = Check(id="c4ec4000c0de", text="Lint.", commands=("make lint",))
    profile = Profile(name="pupil", agent="claude-code", components=(hint, check))
    with ScriptedServer(["printf 'port %s refused' 1; exit 1", "touch done"]) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        with Workspace() as workspace, open_runner(workspace.context, lambda _: True) as runner:
            assert runner.run(profile, small_task(instruction="Make `done`")).passed
    last = str(server.requests[-1])
    assert (last.count(reminders.HINTED), last.count(reminders.REMINDED)) == (1, 1)

"""Hints and checks, from proposal to rollback. Scripted models show plumbing, not learning."""

import io
import json
import os
import sys

import pytest
from support.carrying import carried
from support.clients import run_claude, run_codex, run_gemini
from support.scripted_server import ScriptedServer

from woodshed import hook
from woodshed.core import reminders
from woodshed.core.components import Check, Hint

HINT = Hint(id="", error="port <n> … refused", text="Start it with `./db up`.")
CHECK = Check(id="", text="Run `./lint`.", commands=("./lint",), after=("*.py",))
GATED = Check(
    id="",
    text="Run both.",
    commands=("./lint", "make test"),
    needs_all=True,
    exempt=("*.md",),
    before="git commit",
)


@pytest.fixture
def checks():
    return (CHECK,)


@pytest.fixture
def applied(workspace, home, checks):
    for name in (".claude", ".codex", ".gemini"):
        (home / name).mkdir()
    ids = [carried(workspace, each).id for each in (HINT, *checks)]
    for each in ids:
        workspace.proposals.approve(each)
        workspace.proposals.apply(each)
    return ids


@pytest.fixture
def call(applied, repo, monkeypatch, capsys):
    def send(job, event, tool=None, session="s1", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(repo)} | fields
        given = json.dumps(payload | {"tool_name": tool}).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        monkeypatch.setattr(sys, "argv", ["woodshed-hook", job, "claude-code"])
        status, (out, err) = hook._respond(), capsys.readouterr()
        assert status == (2 if event in ("Stop", "PreToolUse") and err else 0)
        return out + err

    return send


def edit(call, path):
    call("check", "PostToolUse", "Edit", tool_input={"file_path": str(path)})


def test_a_hint_comes_once_in_a_run_and_only_for_its_error(call):
    def fail(error, command="make test", **more):
        given = {"command": command}
        return call("hint", "PostToolUseFailure", "Bash", tool_input=given, error=error, **more)

    quoted = {"stdout": "port 1 was refused"}
    reading = {"command": "cat notes.md"}
    assert not call("hint", "PostToolUse", "Bash", tool_input=reading, tool_response=quoted)
    assert not fail("port 5432\nrefused")
    assert "./db up" in fail("Exit code 1\nport 5432: \x1b[31mconnection refused")
    assert not fail("port 5432: connection refused")
    assert fail("port 5432: connection refused", session="s2")


def test_a_check_is_due_after_its_files_change_and_until_its_command_runs(call, repo, tmp_path):
    edit(call, repo / "README.md")
    edit(call, tmp_path / "scratch.py")
    assert not call("check", "Stop")

    edit(call, repo / "src/cart.py")
    call("check", "PostToolUse", "Bash", tool_input={"command": ". env; ./lint -q 2>&1 | tail"})
    assert not call("check", "Stop")

    edit(call, repo / "src/cart.py")
    assert not call("check", "Stop", session="s2")
    assert "./lint" in call("check", "Stop")


def test_a_check_cannot_hold_an_agent_whatever_the_client_says(call, repo):
    edit(call, repo / "cart.py")
    assert call("check", "Stop")
    edit(call, repo / "cart.py")
    assert not call("check", "Stop", stop_hook_active=False)
    assert not call("check", "Stop")
    edit(call, repo / "cart.py")
    assert not call("check", "Stop", stop_hook_active=True)


@pytest.mark.parametrize("checks", [(GATED,)])
def test_a_check_before_a_command_wants_all_its_commands_and_lets_the_retry_through(call, repo):
    def before(command):
        return call("check", "PreToolUse", "Bash", tool_input={"command": command})

    commit = "git add . && git commit -m \"$(cat <<'E'\nFix it\nE\n)\""
    edit(call, repo / "README.md")
    assert not before(commit)

    edit(call, repo / "cart.py")
    call("check", "PostToolUse", "Bash", tool_input={"command": "./lint"})
    assert not before("git status") and not call("check", "Stop")
    assert "Run both." in before(commit)
    edit(call, repo / "cart.py")
    assert not before(commit)

    edit(call, repo / "cart.py")
    assert not before(f"./lint && make test && {commit}")


def test_a_spoilt_file_is_passed_over_and_without_marks_nothing_is_said(call, repo, monkeypatch):
    (repo / ".woodshed/checks/0.json").write_text('{"text": 3}')
    edit(call, repo / "cart.py")
    assert call("check", "Stop")

    monkeypatch.setenv("WOODSHED_HOME", os.devnull)
    edit(call, repo / "cart.py")
    assert not call("check", "Stop")


def test_rollback_leaves_no_hook(workspace, applied, repo):
    for each in applied:
        workspace.proposals.rollback(each)
    assert [path.name for path in repo.iterdir()] == [".git"]


def codex(server, repo, home, **variables):
    project = f'projects={{"{repo}"={{trust_level="trusted"}}}}'
    arguments = ("-s", "workspace-write", "--dangerously-bypass-hook-trust", "-c", project)
    run_codex(server, repo, home, arguments=arguments, **variables)


def claude(server, repo, home, **variables):
    run_claude(server, repo, home, arguments=("--allowedTools", "Bash,Write"), **variables)


def gemini(server, repo, home, **variables):
    run_gemini(server, repo, home, GEMINI_CLI_TRUST_WORKSPACE="true", **variables)


@pytest.mark.slow
@pytest.mark.parametrize("checks", [(CHECK, GATED)])
@pytest.mark.parametrize("run", [claude, codex, gemini])
def test_the_real_client_gets_a_hint_and_each_check_once(workspace, applied, repo, home, run):
    (repo / "query").write_text("echo 'port 5432: connection refused' >&2; exit 1\n")
    change = {
        claude: ("Write", {"file_path": str(repo / "cart.py"), "content": "x = 1\n"}),
        codex: "apply_patch <<'E'\n*** Begin Patch\n*** Add File: cart.py\n+x\n*** End Patch\nE",
        gemini: "echo 'x = 1' > cart.py",
    }
    commit = "git commit --dry-run; echo tried >> tries.md"
    with ScriptedServer(["sh query", "sh query again", change[run], commit, commit]) as server:
        run(server, repo, home, WOODSHED_HOME=str(workspace.context.store.folder))

    sent = [json.dumps(each) for each in server.requests]
    assert [sent[-1].count(each.text) for each in (HINT, GATED, CHECK)] == [1, 1, 1]
    assert "query again" not in next(each for each in sent if reminders.HINTED in each)
    assert (repo / "tries.md").read_text() == "tried\n"
    assert sum(CHECK.text in each for each in sent) == 1

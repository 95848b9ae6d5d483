import json
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace
from support.clients import run_claude, run_codex, run_gemini
from support.scripted_server import ScriptedServer
from support.transcripts import Claude, wrong_test_command

from woodshed import WoodshedError
from woodshed.core import guards
from woodshed.core.profiles import Change
from woodshed.store import proposals

MISSING = 'npm error Missing script: "test"'


def drafted(workspace):
    return [each for each in workspace.improve().proposals if each.change.kind == "guard"]


def install(workspace, proposal):
    workspace.proposals.approve(proposal.id)
    workspace.proposals.apply(proposal.id)


def from_now(repo, minutes=0):
    run = Claude(repo)
    run.clock = datetime.now(UTC)
    run.tick(minutes * 60)
    return run


def files(repo):
    found = (path for path in repo.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in found}


def test_the_back_test_covers_all_history(workspace, lesson, repo, logs):
    Claude(repo, 4).bash("npm test 2>&1 | tail", MISSING).rejected("npm test").save(logs)
    Claude("/work/other", 4).bash("npm test", "12 passed").save(logs)
    (guard,) = drafted(workspace)
    assert "it would have fired 5 times; 4 of those calls failed" in guard.rationale


@pytest.mark.parametrize(
    ("output", "exit_code"), [("12 passed", 0), ("Tests  1 failed | 11 passed (12)", 1)]
)
def test_one_good_call_withdraws_the_guard(workspace, lesson, repo, logs, output, exit_code):
    assert drafted(workspace)
    Claude(repo, -20).bash("npm test", output, exit_code).save(logs)
    assert not drafted(workspace)


@pytest.mark.parametrize("settings", [None, b'{\r\n\t"model": "x"\r\n}'])
@pytest.mark.parametrize("order", [1, -1])
def test_guards_share_one_hook_which_leaves_with_the_last(workspace, repo, logs, settings, order):
    path = repo / ".claude/settings.json"
    if settings:
        path.parent.mkdir()
        path.write_bytes(settings)
    for day in (1, 2, 3):
        run = wrong_test_command(repo, day)
        run.bash("make lint", "make: *** No rule to make target 'lint'.  Stop.", 2)
        run.bash("just lint", "All checks passed!").save(logs)
    before, both = files(repo), drafted(workspace)
    for proposal in both:
        install(workspace, proposal)

    first, last = both[::order]
    workspace.proposals.rollback(first.id)
    assert len(json.loads(path.read_text())["hooks"]["PreToolUse"]) == 1
    assert len(list(repo.glob(".woodshed/guards/*"))) == 1
    workspace.proposals.rollback(last.id)
    assert files(repo) == before


def test_a_guard_retires_once_its_command_works_again(workspace, lesson, repo, logs):
    before, (guard,) = files(repo), drafted(workspace)
    install(workspace, guard)
    stopped = "PreToolUse:Bash hook error: " + guards.advice("npm test", "pnpm vitest run", MISSING)
    for minutes in (1, 2, 3):
        run = from_now(repo, minutes).call("Bash", {"command": "npm test"}, stopped, error=True)
        run.bash("pnpm vitest run", "Tests  12 passed (12)").save(logs)
    assert not drafted(workspace)
    assert [each.occurrences for each in workspace.findings.list()] == [3]

    from_now(repo, 5).bash(f"npm test {guards.INSIST}", "12 passed").save(logs)
    (retirement,) = drafted(workspace)
    assert retirement.change.remove == guard.change.add
    install(workspace, retirement)
    assert files(repo) == before
    assert not drafted(workspace)


SCRIPT = """#!/bin/sh
echo "$1" >>ran
[ "$1" = --offline ] || { echo "error: needs the VPN"; exit 3; }
"""


def trusting_codex(server, repo, home, **variables):
    """Stands for the user who has trusted this repository and its hook."""
    project = f'projects={{"{repo}"={{trust_level="trusted"}}}}'
    arguments = ("-s", "workspace-write", "--dangerously-bypass-hook-trust", "-c", project)
    run_codex(server, repo, home, arguments=arguments, **variables)


def trusting_gemini(server, repo, home, **variables):
    run_gemini(server, repo, home, GEMINI_CLI_TRUST_WORKSPACE="true", **variables)


@pytest.mark.slow
@pytest.mark.parametrize("run", [run_claude, trusting_codex, trusting_gemini])
def test_a_guard_blocks_in_the_real_client_and_its_advice_reaches_the_model(
    cli, workspace, repo, home, logs, run
):
    """The mistake was Claude Code's, and no client repeats it."""
    (repo / "check").write_text(SCRIPT)
    (repo / "check").chmod(0o755)
    for name in (".codex", ".gemini"):
        (home / name).mkdir()
    for day in (1, 2):
        past = Claude(repo, day).bash("./check --all", "error: needs the VPN", 3)
        past.bash("./check --offline").save(logs)
    install(workspace, *drafted(workspace))
    cli("init", "--yes")

    script = ["./check --all", "./check --offline", f"./check --all {guards.INSIST}"]
    with ScriptedServer(script) as server:
        run(server, repo, home, WOODSHED_HOME=str(workspace.context.store.folder))

    assert (repo / "ran").read_text().split() == ["--offline", "--all"]
    assert server.saw("Run `./check --offline` instead.")
    assert list(workspace.context.store.folder.glob("live/*"))
    assert workspace.improve().stats.tool_calls == 4 + len(script)
    assert not drafted(workspace)


def test_a_missing_program_is_guarded_whatever_its_arguments(workspace, repo, logs):
    for day in (1, 2):
        run = Claude(repo, day).bash("python app.py", "bash: python: command not found", 127)
        run.bash("python3 app.py").save(logs)
    Claude(repo, 3).bash("python -V | cat", "zsh: command not found: python").save(logs)
    (guard,) = drafted(workspace)
    assert (guard.change.add.avoid, guard.change.add.use) == ("python …", "python3 …")
    assert "fired 3 times; 3 of" in guard.rationale


def test_a_second_revision_cannot_undo_the_first(workspace, lesson):
    (guard,) = drafted(workspace)
    install(workspace, guard)
    old = guard.change.add
    revisions = [
        replace(guard, id=name * 12, change=Change(add=replace(old, use=name), remove=old))
        for name in "ab"
    ]
    with workspace.context.store.write() as db:
        for each in revisions:
            proposals.put(db, each, "tester", "drafted")
    install(workspace, revisions[0])
    with pytest.raises(WoodshedError, match="has changed since"):
        install(workspace, revisions[1])

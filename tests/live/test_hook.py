import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.transcripts import Claude

from woodshed.core import guards
from woodshed.core.components.guard import Guard
from woodshed.core.events import PermissionPrompt
from woodshed.store import events

SECRET = "ghp_" + "a1B2" * 9


def hook(*arguments, raw=None, python=(), **payload):
    payload = {"session_id": "s1", "cwd": str(Path.cwd())} | payload
    return subprocess.run(
        [sys.executable, *python, "-m", "woodshed.hook", *arguments],
        input=json.dumps(payload).encode() if raw is None else raw,
        capture_output=True,
    )


def shell(command, event="PreToolUse", **fields):
    return {
        "hook_event_name": event,
        "tool_name": "Bash",
        "tool_input": {"command": command},
    } | fields


def install(root, **fields):
    data = Guard(id="g", avoid="npm test", use="pnpm test", error="no", **fields).needs()[0]
    path = root / ".woodshed" / data.name
    path.parent.mkdir(parents=True)
    path.write_text(data.text)
    return path


@pytest.mark.parametrize(
    ("avoid", "use", "line", "met"),
    [
        ("npm test", "pnpm test", line, met)
        for line, met in {
            "npm test": True,
            "npm   'test' 2>&1 | tail -5": True,
            "git pull && time npm test >out.txt; echo done": True,
            "ls\nnpm \\\n test # check": True,
            "pnpm test": False,
            "npm test --workspace web": False,
            "echo 'a; npm test'": False,
            "# npm test": False,
            "cat >notes <<EOF\nnpm test\nEOF": False,
            "npm test || pnpm test": False,
            "if [ -f x ]; then\nnpm test\nfi": False,
            "source env.sh && npm test": False,
            "echo 'unclosed; npm test": False,
        }.items()
    ]
    + [
        ("python …", "python3 …", "python -c 'print(1)'", True),
        ("python …", "python3 …", "uv run python x.py", False),
        ("./check …", "./check --offline …", "./check a", True),
        ("./check …", "./check --offline …", "./check --offline a", False),
        ("gh pr edit …", "gh api", 'gh pr edit --body "$(cat <<EOF\n"a" (b)\nEOF\n)"', True),
        ("npm test", "pnpm test", 'echo "$(cat <<EOF\n"\nnpm test\nEOF\n)"', False),
        ("make -j …", "make …", "make -j all", True),
        ("gh pr view <n> --json=…", "gh api", "gh pr view 12 --json=x", True),
        ("gh pr view <n> --json=…", "gh api", "gh pr view main --json=x", False),
    ],
)
def test_which_lines_meet_a_guard(avoid, use, line, met):
    shapes = Guard(id="g", avoid=avoid, use=use, error="").shapes
    assert bool(guards.folders_met(line, *shapes)) is met


def test_a_guard_holds_in_its_repository_and_for_its_clients_only(repo):
    install(repo, agents=("codex",))
    (repo / "sub").mkdir()
    blocked = hook("guard", "codex", **shell("cd .. && npm test", cwd=str(repo / "sub")))
    assert blocked.returncode == 2
    assert b"Run `pnpm test` instead" in blocked.stderr
    assert hook("guard", "codex", **shell("cd ../other && npm test")).returncode == 0
    assert hook("guard", "codex", **shell(f"npm test {guards.INSIST}")).returncode == 0
    assert hook("guard", "gemini", **shell("npm test")).returncode == 0


def test_the_users_own_guard_holds_anywhere_beside_spoilt_ones(repo, home):
    path = install(home)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    for name, text in {"a.json": "{", "b.json": "[]", "c.json": '{"words": 3}'}.items():
        path.with_name(name).write_text(text)
    assert hook(**shell("cd /tmp && npm test")).returncode == 2


@pytest.mark.parametrize(
    "raw", [b"", b"\xff\x00", b"[]", b"[" * 100_000, b'{"hook_event_name": "PreToolUse"}'], ids=len
)
def test_bad_input_lets_the_call_through(raw):
    done = hook(raw=raw)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_an_unusable_data_folder_lets_the_call_through():
    Path(os.environ["WOODSHED_HOME"]).write_text("a file")
    done = hook("capture", "claude-code", **shell("ls", "PermissionRequest"))
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_guard_call_imports_only_the_matcher(repo):
    install(repo)
    done = hook("guard", python=("-X", "importtime"), **shell("ls"))
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    ours = {name for name in loaded if name.startswith("woodshed")}
    matcher = {"woodshed.core.guards", "woodshed.core.shell_tokens"}
    assert ours == {"woodshed", "woodshed.core", *matcher}
    assert not loaded & {"msgspec", "dataclasses", "typer"}


def test_only_similar_examples_are_added(repo):
    folder = repo / ".woodshed/examples"
    folder.mkdir(parents=True)
    for name, request in {"a": "Run the billing tests", "b": "Deploy the docs site"}.items():
        example = {"request": request, "solution": f"make {name}"}
        (folder / f"{name}.json").write_text(json.dumps(example))

    def said(prompt):
        return hook("examples", hook_event_name="UserPromptSubmit", prompt=prompt).stdout

    context = json.loads(said("run the search tests"))["hookSpecificOutput"]["additionalContext"]
    assert "make a" in context
    assert "make b" not in context
    assert said("Why is the sky blue?") == b""


def test_a_session_without_a_transcript_is_captured_without_its_secrets(cli, repo):
    failure = shell(f"deploy {SECRET}", "PostToolUseFailure", error=f"Exit code 2\nbad {SECRET}")
    hook("capture", "claude-code", hook_event_name="UserPromptSubmit", prompt=f"Use {SECRET}")
    hook("capture", "claude-code", **failure, tool_use_id="toolu_0123456789abcdef")
    response = {"llmContent": "Output: no\nExit Code: 3", "returnDisplay": "no"}
    hook(**shell("x", "AfterTool", tool_name="run_shell_command", tool_response=response))
    (spool,) = Path(os.environ["WOODSHED_HOME"]).glob("live/*")
    assert SECRET not in spool.read_text()
    assert spool.stat().st_mode & 0o077 == 0

    cli("observe")
    stats = cli("runs", "stats", "--json").json
    assert (stats["runs"], stats["tool_calls"], stats["failed_calls"]) == (2, 2, 2)


@pytest.mark.parametrize("read_between", [False, True])
def test_what_a_hook_and_a_transcript_both_report_counts_once(workspace, repo, logs, read_between):
    run = Claude(repo, session="s1").bash("make", "no rule", 2)
    call_id = run.records[0]["message"]["content"][0]["id"]
    told = {"transcript_path": str(logs / "s1.jsonl"), "tool_use_id": call_id}
    hook(**shell("make", "PermissionRequest", **told))
    hook(**shell("make", "PostToolUseFailure", error="Exit code 2\nno rule", **told))
    if read_between:
        workspace.observe()
    path = run.save(logs)
    workspace.observe()

    (stored,) = workspace.runs.list()
    assert (stored.tally.tool_calls, stored.tally.failed_calls) == (1, 1)
    assert stored.transcript == str(path)
    with workspace.context.store.read() as db:
        prompts = [e for e in events.of_run(db, stored.id) if isinstance(e, PermissionPrompt)]
    assert [each.command for each in prompts] == ["make"]

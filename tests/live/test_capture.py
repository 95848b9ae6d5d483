import json
import os
import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support.transcripts import Claude

from woodshed import WoodshedError
from woodshed.store import events

SECRET = "ghp_" + "a1B2" * 9
EXEC = [sys.executable, "-m", "woodshed", "exec", "--"]


def only_run(workspace):
    workspace.context.everywhere = True
    (run,) = workspace.runs.list()
    with workspace.context.store.read() as db:
        return run, list(events.of_run(db, run.id))


def test_exec_passes_streams_and_status_and_logs_the_thread(workspace, monkeypatch):
    monkeypatch.setenv("AMP_CURRENT_THREAD_ID", "T-1")
    monkeypatch.setenv("CLAUDECODE", "1")
    script = "import os; b'x' * 2**27; os.write(1, os.read(0, 9)); os.write(2, b'e'); exit(7)"
    command = [*EXEC, sys.executable, "-c", script, "--json", SECRET]
    done = subprocess.run(command, input=b"\xff\0in", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (7, b"\xff\0in", b"e")

    run, (call,) = only_run(workspace)
    assert (run.source, run.native_id, run.url) == ("amp", "T-1", "https://ampcode.com/threads/T-1")
    assert (call.exit_code, call.status) == (7, "failure")
    assert call.resources.memory_mb > 128
    assert call.resources.cpu_seconds > 0
    (own,) = workspace.live.own_commands()
    assert (own.exit_code, own.caller.thread_id) == (7, "T-1")
    assert SECRET not in own.command + call.command


def test_exec_forwards_a_signal_and_dies_of_it(workspace):
    command = [*EXEC, "sh", "-c", "sleep 0.3; echo up; exec sleep 60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM
    assert only_run(workspace)[1][0].exit_code == 143


def test_exec_keeps_the_status_when_it_cannot_start_or_cannot_log(cli):
    Path(os.environ["WOODSHED_HOME"]).write_text("a file")
    assert "command not found" in cli("exec", "no-such-program", status=127).err
    assert "not logged" in cli("exec", "--", "sh", "-c", "exit 0").err


def test_exec_inside_a_transcripts_call_counts_once(cli, workspace, repo, logs, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    cli("exec", "true")
    Claude(repo, session="s1").bash("woodshed exec true").save(logs)
    workspace.observe()
    run, found = only_run(workspace)
    assert run.tally.tool_calls == 1
    assert any(each.resources for each in found)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".bash_history", "ls\nls\necho — TOKEN\n".encode()),
        (".bash_history", "\ufeff#1700000000\r\nls\r\nls\r\n#1700000009\r\necho — TOKEN".encode()),
        (
            ".zsh_history",
            b": 1700000000:0;ls\n" * 2 + b": 1700000009:1;echo \xe2\x80\x83\xb4 TOKEN\n",
        ),
        (
            ".local/share/fish/fish_history",
            "".join(
                f"- cmd: {each}\n  when: 1700000000\n" for each in ("ls", "ls", "echo — TOKEN")
            ).encode(),
        ),
    ],
)
def test_shell_history_is_read_on_request_and_once(cli, workspace, home, name, content):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_bytes(content.replace(b"TOKEN", SECRET.encode()))
    assert cli("observe", "--json").json["runs"] == 0
    assert [cli("observe", "--shell-history", "--json").json["runs"] for _ in "12"] == [1, 0]
    assert [each.command for each in only_run(workspace)[1]] == ["ls", "ls", "echo — [redacted]"]


def test_a_custom_agent_logs_a_run(workspace):
    with workspace.record("mine") as run:
        run.user(f"Fix the build with {SECRET}")
        run.model_call("a-model", input_tokens=10, output_tokens=2)
        with run.call("shell", command="make") as result:
            result.output, result.exit_code = "No rule to make target", 2
        with pytest.raises(KeyError), run.call("lookup", where=Path("x")):
            raise KeyError("x")
        run.value("time saved", 20, "minutes")
        with pytest.raises(WoodshedError, match="text"):
            run.agent(None)
        run.feedback("tests", 1)
    stored, found = only_run(workspace)
    assert (stored.source, stored.outcome) == ("mine", "success")
    assert (stored.tally.failed_calls, stored.tally.input_tokens) == (2, 10)
    assert stored.title == "Fix the build with [redacted]"
    assert found[-2].data == {"amount": 20, "unit": "minutes"}


def test_watching_tells_a_persons_edit_from_the_agents_and_gits(workspace, repo, logs, git):
    stop, path = threading.Event(), repo / "app.py"
    deadline = threading.Timer(60, stop.set)
    deadline.start()
    rounds = workspace.live.watch(stop=stop, seconds=0.02)
    try:
        assert next(rounds).observation.runs == 0
        path.write_text("a = 1\n")
        git(repo, "add", ".")
        git(repo, "commit", "-m", "first")
        run = Claude(repo).user("Set a").edit("app.py")
        run.save(logs)
        assert next(rounds).observation.runs == 1

        path.write_text(f"a = 2  # {SECRET}\n")
        assert [each.actor for each in next(rounds).changes] == ["user"]
        stored = only_run(workspace)[1][-1]
        assert stored.diff.endswith("-a = 1\n+a = 2  # [redacted]")

        git(repo, "stash")
        assert [each.actor for each in next(rounds).changes] == ["system"]

        path.write_text("a = 3\n")
        run.clock = datetime.now(UTC)
        run.tick(-5)
        run.bash("ruff format").save(logs)
        assert [each.actor for each in next(rounds).changes] == ["agent"]
    finally:
        deadline.cancel()


def test_watch_reads_to_the_end_when_it_is_stopped(repo, logs):
    command = [sys.executable, "-m", "woodshed", "observe", "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        Claude(repo).bash("ls").save(logs)
        process.terminate()
        assert json.load(process.stdout)["runs"] == 1
    assert process.returncode == 0

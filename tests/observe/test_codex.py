import json

import pytest
import zstandard
from support.transcripts import Codex

from woodshed.core.events import Actor, Message, ToolCall

DONE = "Script completed\nWall time 0.1 seconds\nOutput:\n"


@pytest.fixture
def sessions(home):
    return home / ".codex/sessions/2026/03/01"


def read(workspace, kind):
    workspace.observe()
    [run] = workspace.runs.list()
    return [event for event in workspace.runs.events(run.id) if isinstance(event, kind)]


@pytest.mark.parametrize(
    "link",
    [
        lambda parent: {"forked_from_id": parent},
        lambda parent: {"source": {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}},
    ],
)
def test_replayed_history_counts_once_down_a_chain_of_forks(workspace, sessions, link):
    first = Codex().user("go").bash("make", "boom", 2).tokens(100)
    second = Codex(day=2, **link(first.session)).replay(first).bash("ls").tokens(50)
    third = Codex(day=3, **link(second.session)).replay(second).tokens(7)
    for run in (third, second, first):
        run.save(sessions)

    workspace.observe()

    stats = workspace.runs.stats()
    assert (stats.input_tokens, stats.tool_calls, stats.failed_calls) == (157, 2, 1)


def test_equal_counts_in_unrelated_runs_both_count(workspace, sessions):
    Codex().tokens(100).save(sessions)
    Codex().tokens(100).save(sessions)

    workspace.observe()

    assert workspace.runs.stats().input_tokens == 200


def test_an_inherited_total_and_a_repeated_count_add_nothing(workspace, sessions):
    run = Codex(total=3_000_000_000, forked_from_id="gone").tokens(40)
    run.records.append(run.records[-1])
    run.save(sessions)

    workspace.observe()

    assert workspace.runs.stats().input_tokens == 40


@pytest.mark.parametrize("twin", [False, True])
def test_a_compressed_file_is_read_once(workspace, sessions, twin):
    path = Codex().bash("ls").tokens(10).save(sessions)
    path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(path.read_bytes()))
    if not twin:
        path.unlink()

    assert workspace.observe().files == 1
    assert workspace.runs.stats().tool_calls == 1


def test_every_way_to_report_a_result(workspace, sessions):
    run = Codex().call(
        "shell",
        {"command": ["zsh", "-lc", "a"]},
        json.dumps({"output": "", "metadata": {"exit_code": 3}}),
    )
    run.call("shell_command", {"command": "b"}, "Exit code: 0\nWall time: 1\nOutput:\nExit code: 1")
    run.call("apply_patch", "*** Update File: x.py\n", "apply_patch verification failed: no")
    run.call("exec_command", {"cmd": "c"}, "aborted by user after 2s")
    run.call("lookup", {}, "{}", [{"type": "mcp_tool_call_end", "result": {"Err": "down"}}])
    run.save(sessions)

    assert [(call.command, call.status) for call in read(workspace, ToolCall)] == [
        ("a", "failure"),
        ("b", "success"),
        (None, "failure"),
        ("c", "interrupted"),
        (None, "failure"),
    ]


def test_a_later_poll_names_the_command_that_failed_even_across_two_reads(workspace, sessions):
    run = Codex().call(
        "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\ncc "
    )
    run.save(sessions)
    workspace.observe()
    run.call("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nboom").save(
        sessions
    )

    started, ended = read(workspace, ToolCall)

    assert started.running
    assert (ended.command, ended.exit_code, ended.output) == ("make", 2, "cc boom")


def test_a_script_fails_when_one_of_its_commands_does(workspace, sessions):
    def ran(command, exit_code):
        item = {"type": "CommandExecution", "id": "exec-1", "command": ["bash", "-lc", command]}
        return {"type": "item_completed", "item": item | {"exit_code": exit_code}}

    Codex().call("exec", "await both()", DONE, [ran("make", 2), ran("ls", 0)]).save(sessions)

    [call] = read(workspace, ToolCall)

    assert (call.status, [part.exit_code for part in call.parts]) == ("failure", [2, 0])


def test_a_script_without_exit_codes_still_yields_a_finding(workspace, sessions):
    script = 'const r = await tools.exec_command({{cmd:"{}"}}); text(r.output)'
    for day in (1, 2):
        run = Codex(day=day).call(
            "exec", script.format("bats t"), DONE + "zsh:1: command not found: bats"
        )
        run.call("exec", script.format("mise x -- bats t"), DONE + "ok 1 parses").save(sessions)

    [finding] = workspace.improve().findings

    assert finding.fix.use == "mise x -- bats …"
    assert workspace.runs.stats().failed_calls == 0


def test_injected_text_is_not_a_person(workspace, sessions):
    run = Codex().user("# AGENTS.md instructions for /x\nnever use npm", "<environment_context>x")
    run.user("<turn_aborted>", "carry on").save(sessions)

    assert [(each.actor, each.text) for each in read(workspace, Message)] == [
        (Actor.USER, "carry on")
    ]


def test_the_old_layout(workspace, sessions):
    run = Codex().bash("make", "boom", 2)
    header = {"id": "old", "timestamp": "2025-05-01T00:00:00Z", "instructions": None}
    run.records = [header, {"record_type": "state"}, *(each["payload"] for each in run.records[1:])]
    run.save(sessions)

    assert [call.exit_code for call in read(workspace, ToolCall)] == [2]

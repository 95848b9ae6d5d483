"""Ordinary files that other readers of transcripts got wrong. Each test names the report."""

import json
import tracemalloc

import pytest
import zstandard
from support import formats
from support.transcripts import Claude, Codex

from woodshed.core.events import Message, ToolCall
from woodshed.core.reactions import verdict
from woodshed.core.sentences import standing_rules
from woodshed.integrations.agents.claude_code.read import ClaudeCodeSource

STEP = [("ls", "app.py", 0)]
TEXT = {"type": "text", "text": "Hello"}


def observed(workspace, *paths):
    workspace.observe(paths)
    return workspace.runs.stats()


def events(workspace, kind):
    every = (each for run in workspace.runs.list() for each in workspace.runs.events(run.id))
    return [each for each in every if isinstance(each, kind)]


def test_ccusage_901_the_largest_report_of_a_response_is_kept(workspace, logs):
    run = Claude()
    for output in (9, 9, 159):
        run.respond(TEXT, id="msg_0123456789abcdef", output=output, input=7)
    stats = observed(workspace, run.save(logs))
    assert (stats.input_tokens, stats.output_tokens) == (7, 159)


def test_ccusage_976_a_response_without_a_request_id_counts_once(workspace, logs):
    run = (
        Claude()
        .respond(TEXT, id="msg_1", output=5)
        .user("More")
        .respond(TEXT, id="msg_1", output=5)
    )
    assert observed(workspace, run.save(logs)).output_tokens == 5


@pytest.mark.parametrize("report", ["ccusage 897", "codeburn 1380"])
def test_replayed_history_is_not_new_work(workspace, logs, report):
    parent = Codex().bash("ls").tokens(100)
    spawned = {"source": {"subagent": {"thread_spawn": {"parent_thread_id": parent.session}}}}
    link = {"forked_from_id": parent.session} if report == "ccusage 897" else spawned
    child = Codex(day=2, **link).replay(parent).bash("pwd").tokens(50)
    for run in (parent, child):
        run.save(logs, f"rollout-{run.session}.jsonl")
    stats = observed(workspace, logs)
    assert (stats.input_tokens, stats.tool_calls) == (150, 2)


def test_codexbar_3524_an_inherited_counter_is_not_usage(workspace, logs):
    assert observed(workspace, Codex(total=5 * 10**9).tokens(50).save(logs)).input_tokens == 50


def test_claude_code_log_139_a_lone_surrogate_is_replaced(cli, workspace, logs):
    content = Claude().bash("cat x", "error: MARK", 1).content.replace(b"MARK", b"\\udcb2")
    (logs / "a.jsonl").write_bytes(content)
    assert observed(workspace, logs).failed_calls == 1
    assert "error: \ufffd" in cli("runs", "show", workspace.runs.list()[0].id).out


def test_claudecodeui_1002_a_line_separator_and_a_bad_line_cost_no_session(workspace, logs):
    (logs / "a.jsonl").write_bytes(b"{broken\n" + Claude().user("one\u2028two").content)
    workspace.observe([logs])
    assert [each.text for each in events(workspace, Message)] == ["one\u2028two"]


def test_ccusage_460_a_file_over_512_mb_is_streamed(tmp_path):
    line = json.dumps({"type": "progress", "data": "x" * 2**20}).encode() + b"\n"
    path = tmp_path / "huge.jsonl.zst"
    with path.open("wb") as file, zstandard.ZstdCompressor(1).stream_writer(file) as content:
        for _ in range(520):
            content.write(line)
        content.write(Claude().bash("ls").content)

    tracemalloc.start()
    try:
        found = [each for batch in ClaudeCodeSource().read(path, None) for each in batch.events]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [each.command for each in found if isinstance(each, ToolCall)] == ["ls"]
    assert peak < 100 * 2**20


@pytest.mark.parametrize("twin", [True, False])
def test_deja_vu_3640_a_compressed_rollout_is_read_once(workspace, logs, twin):
    run = Codex().bash("ls")
    (logs / "rollout-x.jsonl.zst").write_bytes(zstandard.compress(run.content))
    if twin:
        run.save(logs, "rollout-x.jsonl")
    assert observed(workspace, logs).tool_calls == 1


@pytest.fixture
def chats(home):
    folder = home / ".gemini/tmp/app/chats"
    folder.mkdir(parents=True)
    (folder / "session-a.json").write_text(formats.as_document(formats.gemini_document(STEP, "a")))
    return folder


def test_agentsview_407_both_of_geminis_layouts_are_read(workspace, chats):
    (chats / "session-b.jsonl").write_text(formats.as_lines(formats.gemini_lines(STEP, "b")))
    assert observed(workspace).runs == 2


def test_agentsview_1518_a_chat_without_a_session_blocks_no_sibling(workspace, chats):
    (chats / "session-b.jsonl").write_text(json.dumps(formats.gemini_lines([])[1]))
    seen = workspace.observe()
    assert (seen.runs, [each.path for each in seen.skipped]) == (
        1,
        [str(chats / "session-b.jsonl")],
    )


def test_agentsview_1256_a_silent_command_that_exits_1_failed(workspace, logs):
    (logs / "a.json").write_text(json.dumps(formats.opencode([("false", "", 1)])))
    assert observed(workspace, logs).failed_calls == 1


def test_agentsview_1254_a_call_of_no_real_tool_failed(workspace, logs):
    export = formats.opencode(STEP)
    state = {"status": "completed", "input": {"error": "no tool named shell"}}
    export["messages"][1]["parts"][0] |= {"tool": "invalid", "state": state}
    (logs / "a.json").write_text(json.dumps(export))
    assert observed(workspace, logs).failed_calls == 1
    assert events(workspace, ToolCall)[0].output == "no tool named shell"


def test_session_search_19_amps_blocks_and_times_are_read(workspace, logs):
    (logs / "a.json").write_text(json.dumps(formats.amp_export([])))
    workspace.observe([logs])
    [said] = events(workspace, Message)
    assert (said.text, said.at.timestamp()) == (formats.REQUEST, formats.EPOCH)


def test_claude_reflect_44_not_every_no_is_a_correction():
    for text in ("no dialog appeared", "no idea"):
        assert (verdict(text), standing_rules(text)) == (None, [])
    assert verdict("no you got that wrong") == 0


def test_claude_reflect_37_a_commands_body_and_a_next_request_are_no_feedback(workspace, logs):
    for day in (1, 2, 3):
        run = Claude(day=day).user("Start").bash("ls")
        run.user("<command-message>fix</command-message>\nAlways use pnpm, not npm.")
        run.user("Always use pnpm, not npm.", isMeta=True).bash("ls")
        run.user("Perfect! Now let's add X").save(logs)
    assert list(workspace.improve().findings) == []
    assert [workspace.runs.reflect(run.id).feedback for run in workspace.runs.list()] == [[]] * 3


def test_claude_reflect_38_a_windows_project_is_found_and_its_errors_show(workspace, home):
    path = (
        Claude("C:\\Users\\dev\\app").bash("dir").save(home / ".claude/projects/C--Users-dev-app")
    )
    path.write_bytes(path.read_bytes() + b"{broken\n")
    assert "not valid JSON" in workspace.observe().skipped[0].reason
    assert [run.project for run in workspace.runs.list()] == ["C:\\Users\\dev\\app"]

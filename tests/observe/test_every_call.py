"""Calls that are easy to miss or to count twice, in new stores and in those of older readers."""

import json

import pytest
from sqlalchemy import text
from support import formats
from support.transcripts import Claude, Codex

from woodshed.core.events import Actor, Message, ToolCall

STEPS = [("ls", "a", 0), ("make", "boom", 2), ("make all", "boom", 2)]


def counts(workspace):
    workspace.observe()
    stats = workspace.runs.stats()
    return stats.runs, stats.tool_calls, stats.failed_calls


def stored(workspace, kind):
    workspace.observe()
    events = [event for run in workspace.runs.list() for event in workspace.runs.events(run.id)]
    return [event for event in events if isinstance(event, kind)]


def delegation():
    """A run, and the subagent whose records it holds as progress."""
    parent = Claude(session="s").user("Find it").call("Task", {"prompt": "Look"})
    child = Claude().user("Look").bash("grep -r x").bash("make", "boom", 2)
    for each in child.records:
        inner = {key: each[key] for key in ("type", "message", "uuid", "timestamp")}
        data = {"type": "agent_progress", "agentId": "a1", "message": inner}
        parent.record("progress", None, data=data)
        each |= {"isSidechain": True, "agentId": "a1", "sessionId": "s"}
    return parent, child


def test_a_subagents_calls_are_read_from_progress_and_count_once(workspace, logs):
    parent, child = delegation()
    parent.save(logs)
    assert counts(workspace) == (1, 3, 1)
    tokens = workspace.runs.stats().output_tokens

    child.save(logs, "s/subagents/agent-a1.jsonl")

    assert counts(workspace) == (1, 3, 1)
    assert workspace.runs.stats().output_tokens == tokens == 150


def scrubbed(name):
    records = formats.FORMATS[name].build(STEPS)
    if name == "opencode":
        for message in records["messages"][1:]:
            message["parts"][0]["id"] = "REDACTED"
        return formats.as_document(records)
    content = formats.as_lines(records)
    for record in records:
        for block in [record.get("payload", {}), *record.get("message", {}).get("content", ())]:
            if isinstance(block, dict) and (key := block.get("call_id", block.get("tool_use_id"))):
                content = content.replace(json.dumps(key), '"REDACTED"')
    return content


@pytest.mark.parametrize("name", ["opencode", "claude-code", "codex"])
def test_calls_that_share_an_id_all_count_and_a_copy_adds_none(workspace, logs, name):
    for copy in ("a.jsonl", "b.jsonl"):
        (logs / copy).write_text(scrubbed(name))

        assert counts(workspace) == (1, 3, 2)


def test_a_store_of_an_older_reader_gains_what_it_missed(workspace, logs):
    parent, _ = delegation()
    parent.user("Use tabs.", entrypoint="sdk-cli").save(logs)
    assert counts(workspace) == (1, 3, 1)
    with workspace.context.store.write() as db:
        db.execute(text("DELETE FROM events WHERE run IN (SELECT id FROM runs WHERE id != root)"))
        db.execute(text("DELETE FROM runs WHERE id != root"))
        db.execute(text("""UPDATE events SET body = replace(body, '"system"', '"user"')"""))
        for table in ("events", "transcripts"):
            db.execute(text(f"UPDATE {table} SET edition = 0"))
    assert workspace.runs.stats().tool_calls == 1

    assert counts(workspace) == (1, 3, 1)
    assert [e.text for e in stored(workspace, Message) if e.actor is Actor.USER] == ["Find it"]
    assert workspace.observe().files == 0


def test_a_command_that_was_moved_to_the_background_has_not_ended(workspace, logs):
    moved = "Command did not complete within its 120s timeout and was moved to the background (ID"
    Claude().bash("npx playwright test --ui", moved).save(logs)

    [call] = stored(workspace, ToolCall)

    assert (call.running, call.exit_code) == (True, None)


@pytest.mark.parametrize("name", sorted(formats.FORMATS.keys() - {"aider"}))
def test_the_length_of_an_output_outlives_the_cut(workspace, logs, name):
    (logs / "run.jsonl").write_text(formats.FORMATS[name].text([("ls", "a file\n" * 3000, 0)]))

    [call] = stored(workspace, ToolCall)

    assert len(call.output) < 2000
    assert call.output_chars == pytest.approx(21_000, abs=30)


def test_each_poll_of_a_process_has_its_own_length(workspace, logs):
    run = Codex()
    run.call("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\nabcde")
    run.call("write_stdin", {"session_id": 7}, "Process exited with code 0\nOutput:\nfg")
    run.save(logs)

    assert [call.output_chars for call in stored(workspace, ToolCall)] == [5, 2]


def test_one_bad_line_is_not_told_as_a_skipped_file(cli, logs):
    path = Claude().user("go").bash("ls").save(logs)
    path.write_bytes(path.read_bytes() + b"{oops\n")

    told = cli("observe").err

    assert "Skipped" not in told
    assert "line 4: not valid JSON. The rest was read." in told

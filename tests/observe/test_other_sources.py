"""What is peculiar to one format. `test_conformance` has what they share."""

import hashlib
import json
import re
import sqlite3
from contextlib import closing

import pytest
from support import formats
from support.formats import THREAD, as_document, as_lines
from support.parts import ROOT

from woodshed.core.events import Actor, Message, Status, ToolCall
from woodshed.integrations.agents.formats.otlp import convert

STEPS = [("ls", "app.py", 0), ("npm test", "Missing script", 1)]


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def counts(workspace):
    stats = workspace.runs.stats()
    return stats.runs, stats.tool_calls, stats.failed_calls, stats.output_tokens


def events(workspace, kind):
    every = (each for run in workspace.runs.list() for each in workspace.runs.events(run.id))
    return [each for each in every if isinstance(each, kind)]


def test_a_resumed_gemini_chat_is_one_run_in_the_folder_that_its_hash_names(workspace, home):
    chat = formats.gemini_document(STEPS[:1])
    chat["projectHash"] = hashlib.sha256(b"/work/shop").hexdigest()
    save(home / ".gemini/projects.json", json.dumps({"projects": {"/work/shop": "shop"}}))
    save(home / ".gemini/tmp/shop/chats/session-1.json", as_document(chat))
    workspace.observe()
    save(home / ".gemini/tmp/shop/chats/session-1.jsonl", as_lines(formats.gemini_lines(STEPS)))
    child = formats.gemini_lines(STEPS[:1], "child")
    save(home / ".gemini/tmp/shop/chats/session-1/child.jsonl", as_lines(child))
    workspace.observe()

    assert counts(workspace) == (1, 3, 1, 60)
    assert [run.folder for run in workspace.runs.list() if not run.parent] == ["/work/shop"]
    assert len([each for each in events(workspace, Message) if each.actor is Actor.USER]) == 1


def test_both_forms_of_an_amp_thread_are_one_run_with_its_url(workspace, logs):
    save(logs / "stream.jsonl", as_lines(formats.amp_stream(STEPS)))
    save(logs / "export.json", as_document(formats.amp_export(STEPS)))
    workspace.observe([logs])

    assert counts(workspace) == (1, 2, 1, 40)
    [run] = workspace.runs.list()
    assert (run.native_id, run.url) == (THREAD, f"https://ampcode.com/threads/{THREAD}")
    assert len(events(workspace, Message)) == 1


@pytest.fixture
def opencode_db(home):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(
            "PRAGMA journal_mode = WAL;"
            "CREATE TABLE session (id, directory, title, time_created);"
            "CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);"
            "CREATE TABLE part (id PRIMARY KEY, message_id, session_id, data);"
        )
        yield db


def put_session(db, export, title="A title", created=0):
    session = export["info"]["id"]
    db.execute("DELETE FROM session WHERE id = ?", (session,))
    db.execute("INSERT INTO session VALUES (?, '/work/app', ?, ?)", (session, title, created))
    for message in export["messages"]:
        info = message["info"]
        row = info["id"], session, info["time"]["created"], 1, json.dumps(info)
        db.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", row)
        for part in message["parts"]:
            row = part["id"], info["id"], session, json.dumps(part)
            db.execute("REPLACE INTO part VALUES (?, ?, ?, ?)", row)


def test_opencodes_rows_are_followed_while_it_changes_them_in_place(workspace, opencode_db, logs):
    export = formats.opencode(STEPS)
    export["messages"][-1]["parts"][0]["state"]["status"] = "running"
    put_session(opencode_db, export)
    workspace.observe()
    assert counts(workspace) == (1, 2, 0, 40)

    put_session(opencode_db, formats.opencode(STEPS))
    workspace.observe()
    assert counts(workspace) == (1, 2, 1, 40)

    exported = "Exporting session: ses_1\n" + as_document(formats.opencode(STEPS))
    seen = workspace.observe([save(logs / "export.json", exported)])
    assert (seen.files, seen.runs, seen.skipped) == (1, 0, ())


def test_an_opencode_fork_and_a_bad_row_in_a_closed_database(workspace, opencode_db, home):
    put_session(opencode_db, formats.opencode(STEPS))
    fork = formats.opencode([*STEPS, ("pwd", "/", 0)], "ses_2")
    put_session(opencode_db, fork, "A title (fork #1)", (formats.EPOCH + 3) * 1000)
    opencode_db.execute("INSERT INTO part VALUES ('prt_bad', 'msg_ses_11', 'ses_1', '{')")
    opencode_db.close()
    folder = home / ".local/share/opencode"
    before = {path: path.read_bytes() for path in folder.iterdir()}

    assert [each.reason for each in workspace.observe().skipped] == ["a row that is not valid JSON"]
    assert counts(workspace) == (2, 3, 1, 60)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("version", [0, 1])
def test_an_openhands_conversation_with_a_file_for_each_event(workspace, home, version):
    folder = home / ".openhands" / ("conversations" if version else "sessions") / "abc"
    for n, event in enumerate((formats.openhands_v0, formats.openhands_v1)[version](STEPS)):
        name = f"event-{n:05}-{event['id']}.json" if version else f"{n}.json"
        save(folder / "events" / name, json.dumps(event))

    assert workspace.observe().skipped == ()
    assert counts(workspace) == (1, 2, 1, 40)


def test_mini_swe_agent_on_the_responses_api(workspace, logs):
    trajectory = formats.mini_tools(STEPS)
    for message in trajectory["messages"][1:]:
        if message.pop("role") == "assistant":
            del message["extra"]["response"]
            message |= {"object": "response", "usage": {"input_tokens": 60, "output_tokens": 20}}
        else:
            message |= {"type": "function_call_output", "call_id": message.pop("tool_call_id")}
    workspace.observe([save(logs / "a.traj.json", json.dumps(trajectory))])
    assert counts(workspace) == (1, 2, 1, 40)


def test_a_trace_gives_the_same_events_in_any_batches_and_order():
    requests = formats.otlp_gen_ai(STEPS)
    together = convert({"resourceSpans": [r["resourceSpans"][0] for r in requests]})
    apart = [convert(request) for request in reversed(requests)]

    assert {e.id: e for batch in apart for e in batch.events} == {e.id: e for e in together.events}
    assert {run.id for batch in apart for run in batch.runs} == {together.runs[0].id}
    assert together.runs[0].context == {"conversation": "talk"}


def test_tempos_wrapper_base64_ids_and_an_exception_event():
    raised = {"key": "exception.message", "value": {"stringValue": "no such table"}}
    failure = {
        "traceId": "q6urq6urq6urq6urq6urqw==",
        "events": [{"name": "exception", "attributes": [raised]}],
    }
    request = formats.span(1, {"gen_ai.tool.name": "query"}, **failure)
    batch = convert(
        {"batches": [{"instrumentationLibrarySpans": request["resourceSpans"][0]["scopeSpans"]}]}
    )
    assert batch.runs[0].native_id == "ab" * 16
    assert [(each.status, each.output) for each in batch.events] == [("failure", "no such table")]


def test_an_atif_continuation_counts_only_its_own_steps(workspace, logs):
    more = formats.atif([*STEPS, ("pwd", "/", 0)]) | {"session_id": "s-continued"}
    for step in more["steps"][:-1]:
        step["is_copied_context"] = True
    save(logs / "a.json", json.dumps(formats.atif(STEPS)))
    save(logs / "b.json", json.dumps(more))
    workspace.observe([logs])
    assert counts(workspace)[1:] == (3, 1, 60)


def test_aiders_history_in_the_repository_holds_many_runs(workspace, repo):
    second = [
        "# aider chat started at 2026-03-02 10:00:00",
        "#### Clean up  ",
        "> Tokens: 3.2k sent, 1.1k received. Cost: $0.01 message, $0.01 session.  ",
        "> rm -rf build  ",
        "> Run shell command? (Y)es/(N)o/(D)on't ask again [Yes]: n  ",
    ]
    save(repo / ".aider.chat.history.md", formats.as_text(formats.aider(STEPS) + second))
    workspace.observe()

    assert counts(workspace) == (2, 3, 2, 1140)
    assert {run.project for run in workspace.runs.list()} == {"example.com/team/app"}
    declined = events(workspace, ToolCall)[0]
    assert (declined.command, declined.status) == ("rm -rf build", Status.REJECTED)


def test_the_manuals_example_of_our_own_format_is_read(workspace, logs):
    example = re.search(
        r"```jsonl\n(.*?)```", (ROOT / "docs/reference/formats.md").read_text("utf-8"), re.S
    )
    assert workspace.observe([save(logs / "run.jsonl", example[1])]).skipped == ()
    assert counts(workspace) == (1, 2, 1, 40)
    assert workspace.runs.list()[0].source == "my-agent"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"kind": "tool_call", "command": "ls", "exitcode": 1}, "did you mean `exit_code`"),
        ({"kind": "toolcall"}, "did you mean `tool_call`"),
        ({"kind": "message"}, "missing required field `text`"),
        ({"kind": "message", "text": "Hi", "at": "noon"}, "ISO 8601"),
        ({"kind": "message", "text": "Hi", "run": "other"}, "has opened its run"),
        ({"kind": "model_call", "usage": {"output_tokens": -5}}, "usage.output_tokens"),
        ({"kind": "model_call", "usage": {"output_tokens": 10**18}}, "usage.output_tokens"),
    ],
)
def test_a_slip_in_our_own_format_is_named_and_costs_one_line(workspace, logs, line, cause):
    records = formats.native(STEPS)
    records.insert(2, line)
    [skipped] = workspace.observe([save(logs / "run.jsonl", as_lines(records))]).skipped
    assert skipped.reason.startswith("line 3: ")
    assert cause in skipped.reason
    assert counts(workspace)[2:] == (1, 40)

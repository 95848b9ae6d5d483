"""Cursor, Copilot CLI, pi and OpenCode 2: how each tells a failure, and where its fixes go."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from support import formats
from support.transcripts import wrong_test_command

from woodshed.core.events import Actor, Message, ToolCall

STEPS = [("ls", "a", 0), ("make", "boom", 2)]


def stored(workspace, kind=ToolCall):
    assert workspace.observe().skipped == ()
    events = [event for run in workspace.runs.list() for event in workspace.runs.events(run.id)]
    return [event for event in events if isinstance(event, kind)]


def endings(workspace):
    return [(call.command, call.status, call.exit_code) for call in stored(workspace)]


def typed(workspace):
    return [each.text for each in stored(workspace, Message) if each.actor is Actor.USER]


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(formats.as_lines(records), "utf-8")


def fill(path, **tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        for name, rows in tables.items():
            db.execute(f"CREATE TABLE IF NOT EXISTS {name} ({', '.join(rows[0])})")
            marks = ", ".join("?" * len(rows[0]))
            db.executemany(f"INSERT INTO {name} VALUES ({marks})", [[*r.values()] for r in rows])


def cursor_transcript(home, repo, commands):
    def line(role, block):
        return {"role": role, "message": {"content": [block]}}

    when = "<timestamp>Sunday, Mar 1, 2026, 1:46 PM (UTC-4)</timestamp>"
    asked = line("user", {"type": "text", "text": f"{when}\n<user_query>\ngo\n</user_query>"})
    listed = line("user", {"type": "text", "text": "<mcp_server_catalog>a</mcp_server_catalog>"})
    uses = [{"type": "tool_use", "name": "Shell", "input": {"command": c}} for c in commands]
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(repo)).strip("-")
    path = home / f".cursor/projects/{slug}/agent-transcripts/talk/talk.jsonl"
    save(path, [asked, listed, asked, *(line("assistant", use) for use in uses)])


def cursor_database(home, repo):
    def shell(command, result, **fields):
        given = {"name": "run_terminal_command_v2", "params": json.dumps({"command": command})}
        ended = {"status": "completed", "result": json.dumps(result)}
        return {"type": 2, "toolFormerData": given | ended | fields}

    missing = json.dumps({"clientVisibleErrorMessage": "File not found"})
    bubbles = [
        {"type": 1, "text": "go"},
        shell("make", {"output": "boom", "exitCode": 2}, additionalData={"status": "error"}),
        shell("make", {"output": "built", "exitCodeV2": 0}),
        shell("rm -r build", {"rejected": True}),
        {"type": 2, "toolFormerData": {"name": "read_file", "status": "error", "error": missing}},
    ]
    talk = {
        "createdAt": "2026-03-01T17:46:30Z",
        "workspaceIdentifier": {"uri": {"fsPath": str(repo)}},
        "fullConversationHeadersOnly": [{"bubbleId": f"b{n}"} for n in range(len(bubbles))],
    }
    rows = {"composerData:talk": talk} | {f"bubbleId:talk:b{n}": b for n, b in enumerate(bubbles)}
    fill(
        home / ".config/Cursor/User/globalStorage/state.vscdb",
        cursorDiskKV=[{"key": key, "value": json.dumps(value)} for key, value in rows.items()],
    )


def test_cursors_transcript_has_calls_of_unknown_outcome(workspace, home, repo):
    cursor_transcript(home, repo, ["make"])
    workspace.observe()
    cursor_transcript(home, repo, ["make", "ls", "make"])

    assert endings(workspace) == [("make", None, None), ("ls", None, None), ("make", None, None)]
    assert typed(workspace) == ["go"]
    [run] = workspace.runs.list()
    assert (run.project, f"{run.started_at:%H:%M}") == ("example.com/team/app", "17:46")


@pytest.mark.parametrize("transcript_first", [True, False])
def test_cursors_database_gives_the_results_of_the_same_calls(
    workspace, home, repo, transcript_first
):
    writers = [
        lambda: cursor_transcript(home, repo, ["make", "make", "rm -r build"]),
        lambda: cursor_database(home, repo),
    ]
    for write in writers if transcript_first else writers[::-1]:
        write()
        found = endings(workspace)

    assert found == [
        ("make", "failure", 2),
        ("make", "success", 0),
        ("rm -r build", "rejected", None),
        (None, "failure", None),
    ]
    assert typed(workspace) == ["go"]


def test_copilot_tells_a_commands_end_on_a_later_call(workspace, home):
    records = formats.copilot([("make", "", 0), ("", "boom", 2), ("rm x", "", 0)])
    records[4]["data"]["result"]["content"] = "<command with shellId: 7 is still running after 30"
    records[6]["data"] |= {"toolName": "read_bash", "arguments": {"shellId": "7"}}
    records[10]["data"] |= {"success": False, "error": {"message": "No.", "code": "rejected"}}
    save(home / ".copilot/session-state/a/events.jsonl", records)

    assert endings(workspace)[1:] == [("make", "failure", 2), ("rm x", "rejected", None)]
    assert stored(workspace)[0].running


@pytest.mark.parametrize(("itemised", "tokens"), [(True, 40), (False, 35)])
def test_copilots_totals_count_only_where_requests_are_not_logged(
    workspace, home, itemised, tokens
):
    records = [r for r in formats.copilot(STEPS) if itemised or "usage" not in r["type"]]
    for total in (15, 35):
        metrics = {"a-model": {"usage": {"outputTokens": total}}}
        records.append({"type": "session.shutdown", "id": total, "data": {"modelMetrics": metrics}})
    save(home / ".copilot/session-state/a/events.jsonl", records)

    workspace.observe()

    assert workspace.runs.stats().output_tokens == tokens


def test_a_fork_of_pi_counts_only_its_own_work(workspace, home):
    fork = formats.pi([*STEPS, ("sleep 9", "", 1), ("sleep 8", "", 1)], "session-2")
    fork[-3]["message"]["content"] = [{"text": "Command timed out after 5 seconds"}]
    fork[-1]["message"]["content"] = [{"text": "Command aborted"}]
    save(home / ".pi/agent/sessions/--app--/1.jsonl", formats.pi(STEPS))
    save(home / ".pi/agent/sessions/--app--/2.jsonl", fork)

    assert sorted(endings(workspace)) == [
        ("ls", "success", 0),
        ("make", "failure", 2),
        ("sleep 8", "interrupted", None),
        ("sleep 9", "timeout", None),
    ]


def test_a_prompt_on_an_abandoned_branch_of_pi_is_taken_back(workspace, home):
    records = formats.pi(STEPS)
    for n, text in enumerate(("Always squash.", "Never squash.")):
        said = {"id": f"u{n}", "parentId": "e5", "message": {"role": "user", "content": text}}
        records.append(records[-1] | said)
    save(home / ".pi/agent/sessions/--app--/1.jsonl", records)

    assert typed(workspace) == [formats.REQUEST, "Never squash."]


def opencode_2_rows(steps, session="ses_1", forked_at=0):
    parent = "ses_1" if forked_at else None
    created = (formats.EPOCH + forked_at) * 1000
    return {
        "session_v2": [{"id": session, "fork_session_id": parent, "time_created": created}],
        "session_message": [
            {"id": each.pop("id"), "session_id": session, "type": each.pop("type"), "seq": n}
            | dict.fromkeys(("time_created", "time_updated"), each["time"]["created"])
            | {"data": json.dumps(each)}
            for n, each in enumerate(formats.opencode_2(steps, session)["messages"])
        ],
    }


def test_an_upgrade_and_a_fork_of_opencode_double_nothing(workspace, home):
    path, old = home / ".local/share/opencode/opencode.db", formats.opencode(STEPS[:1])["messages"]
    fill(
        path,
        session=[{"id": "ses_1"}],
        message=[
            {"id": m["info"]["id"], "session_id": "ses_1", "data": json.dumps(m["info"])}
            | {"time_created": n, "time_updated": n}
            for n, m in enumerate(old)
        ],
        part=[
            {"id": part["id"], "message_id": m["info"]["id"], "data": json.dumps(part)}
            for m in old
            for part in m["parts"]
        ],
    )
    assert len(endings(workspace)) == 1

    fill(path, **opencode_2_rows(STEPS))
    fill(path, **opencode_2_rows([*STEPS, ("pwd", "/", 0)], "ses_2", forked_at=3))

    assert endings(workspace) == [
        ("pwd", "success", 0),
        ("ls", "success", 0),
        ("make", "failure", 2),
    ]
    assert stored(workspace)[-1].output == "boom"
    assert typed(workspace) == [formats.REQUEST]


def test_exports_whose_session_id_was_scrubbed_are_different_runs(workspace, logs):
    for n in (1, 2):
        export = formats.opencode(STEPS)
        export["info"] |= {"id": "REDACTED", "time": {"created": n}}
        (logs / f"{n}.json").write_text(formats.as_document(export))

    assert len(stored(workspace)) == 4


@pytest.mark.parametrize(
    ("client", "present", "written"),
    [
        (".cursor", "AGENTS.md", {"AGENTS.md"}),
        (".copilot", "AGENTS.md", {"AGENTS.md"}),
        (".pi/agent", "CLAUDE.md", {"CLAUDE.md"}),
        (".pi/agent", "AGENTS.override.md", {"AGENTS.override.md"}),
        ("opencode 2", "CLAUDE.md", {"AGENTS.md", "CLAUDE.md"}),
    ],
)
def test_a_lesson_goes_where_the_client_reads(cli, home, repo, logs, client, present, written):
    for day in (1, 2, 3):
        wrong_test_command(repo, day).save(logs)
    (repo / present).write_text("Be brief.\n")
    if client == "opencode 2":
        fill(home / ".local/share/opencode/opencode.db", **opencode_2_rows([]))
    else:
        (home / client).mkdir(parents=True)
    proposals = cli("improve", "--json").json["proposals"]
    lesson = next(each["id"] for each in proposals if each["kind"] == "lesson")
    cli("review", lesson, "--approve")

    cli("apply", lesson)

    taught = {path.name for path in repo.glob("*.md") if "vitest" in path.read_text()}
    assert written <= taught
    if client == ".pi/agent":
        read = next(
            n for n in ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md") if (repo / n).exists()
        )
        assert read == present

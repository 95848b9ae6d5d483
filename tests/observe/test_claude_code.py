import pytest
from support.transcripts import Claude

from woodshed.core.events import Actor, Message, ToolCall


def read(workspace, kind):
    workspace.observe()
    events = [event for run in workspace.runs.list() for event in workspace.runs.events(run.id)]
    return [event for event in events if isinstance(event, kind)]


def typed(workspace):
    return [each.text for each in read(workspace, Message) if each.actor is Actor.USER]


@pytest.mark.parametrize("outputs", [(9, 9, 159), (159, 9, 9)])
def test_one_response_in_several_records_counts_once_at_its_largest(workspace, logs, outputs):
    run = Claude()
    for output in outputs:
        run.respond({"type": "text", "text": "x"}, id="msg_1", output=output, input=40)
    run.save(logs)

    workspace.observe()

    stats = workspace.runs.stats()
    assert (stats.input_tokens, stats.output_tokens) == (40, 159)


def test_a_fork_counts_only_its_own_work(workspace, logs):
    original = Claude().user("go").bash("make", "boom", 2)
    fork = Claude(day=2)
    fork.records = [record | {"sessionId": fork.session} for record in original.records]
    original.save(logs)
    fork.bash("ls").save(logs)

    workspace.observe()

    stats = workspace.runs.stats()
    assert (stats.runs, stats.tool_calls, stats.failed_calls, stats.output_tokens) == (2, 2, 1, 100)


@pytest.mark.parametrize("name", ["agent-a1.jsonl", "s/subagents/workflows/w/agent-a1.jsonl"])
def test_a_subagent_is_a_run_of_its_own_that_counts_as_its_parent(workspace, logs, name):
    Claude(session="s").user("go").bash("ls").save(logs)
    child = Claude(session="s").user("never use npm").bash("pwd")
    child.records = [
        record | {"isSidechain": True, "uuid": f"child-{index}"}
        for index, record in enumerate(child.records)
    ]
    child.save(logs, name)

    assert typed(workspace) == ["go"]
    stats = workspace.runs.stats()
    assert (stats.runs, stats.subagent_runs) == (1, 1)


def test_only_what_a_person_typed_is_theirs(workspace, logs):
    run = Claude().user("<ide_opened_file>a.py</ide_opened_file>fix the bug")
    run.user("<command-name>/review</command-name>").user("use tabs, not spaces", isMeta=True)
    run.user("It went so.", isCompactSummary=True).user("<system-reminder>hush</system-reminder>")
    run.user("wake up", promptSource="system").user("[Request interrupted by user]")
    run.rejected("git stash", "do not stash")
    queued = {"type": "queued_command", "prompt": "and the docs", "commandMode": "prompt"}
    run.record("attachment", None, attachment=queued).save(logs)

    assert typed(workspace) == ["fix the bug", "do not stash", "and the docs"]


def test_rejections_and_cancelled_siblings_are_told_from_failures(workspace, logs):
    run = Claude().bash("make", "boom", 2).rejected("rm x")
    run.call("Read", {}, "<tool_use_error>Sibling tool call errored</tool_use_error>", error=True)
    run.call("Bash", {"command": "sleep 999"}, "Exit code 143\nCommand timed out after 2m", True)
    run.save(logs)

    calls = read(workspace, ToolCall)

    assert [(call.status, call.exit_code, call.collateral) for call in calls] == [
        ("failure", 2, False),
        ("rejected", None, False),
        ("failure", None, True),
        ("timeout", 143, False),
    ]


def test_a_lone_surrogate_becomes_a_replacement_character(cli, workspace, logs):
    path = Claude().bash("make", "bad MARK byte", 1).save(logs)
    path.write_bytes(path.read_bytes().replace(b"MARK", rb"\udcb2"))

    [call] = read(workspace, ToolCall)

    assert "bad \ufffd byte" in cli("runs", "show", call.run).out


def test_a_line_separator_inside_a_prompt_does_not_split_the_record(workspace, logs):
    Claude().user("one\u2028two").save(logs)

    assert typed(workspace) == ["one\u2028two"]


def test_a_windows_folder_is_read_from_the_records(workspace, home):
    Claude("C:\\Users\\dev\\app").bash("dir").save(home / ".claude/projects/C--Users-dev-app")

    workspace.observe()

    assert [run.project for run in workspace.runs.list()] == ["C:\\Users\\dev\\app"]


def test_the_config_folder_can_be_moved(cli, tmp_path, monkeypatch):
    Claude().bash("ls").save(tmp_path / "elsewhere/projects/app", "any-name.txt")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "elsewhere"))

    assert cli("observe", "--json").json["runs"] == 1

"""Whose words a turn holds, and what a run was asked to do."""

import pytest
from support import formats
from support.transcripts import Claude, Codex

from woodshed.core.events import Actor, Message

RULE = "Always use pnpm."
TEMPLATES = [
    "<uploaded_files>/w</uploaded_files>\n<issue_description>\n{}\n</issue_description>",
    "<pr_description>\nConsider the following PR description:\n{}\n</pr_description>\nBe brief.",
    "We're solving an issue. Here it is:\nISSUE:\n{}\n\nINSTRUCTIONS:\nNever use vim.",
]


def typed(workspace):
    workspace.observe()
    events = [event for run in workspace.runs.list() for event in workspace.runs.events(run.id)]
    return [e.text for e in events if isinstance(e, Message) and e.actor is Actor.USER]


def titles(workspace, *paths):
    workspace.observe(paths)
    return [run.title for run in workspace.runs.list()]


@pytest.mark.parametrize("client", [Claude, Codex])
def test_envelopes_are_not_the_user(workspace, logs, client):
    run = client().user('<cross-session-message from="b">Never touch db/.</cross-session-message>')
    run.user('<teammate-message teammate_id="lead">Do not commit.</teammate-message>')
    run.user("<task-notification>Task 3 has ended.</task-notification>")
    run.user(f"<system_instruction>Always rename the branch.</system_instruction>\n{RULE}")
    run.save(logs)

    assert typed(workspace) == [RULE]


def test_a_scripts_prompt_is_the_request_and_not_the_user(workspace, logs):
    Claude().user("List the commits.", entrypoint="sdk-cli").bash("git log").save(logs)
    Codex(day=2, source="exec").user("Sum them up.").bash("git log").save(logs)

    assert typed(workspace) == []
    assert titles(workspace) == ["Sum them up.", "List the commits."]


def test_codexs_reviews_of_its_approvals_are_no_runs(workspace, logs):
    Codex(source={"subagent": {"other": "guardian"}}).user("Assess this.").tokens(9).save(logs)
    Codex().user(RULE).save(logs)

    assert titles(workspace) == [RULE]


def test_the_notice_that_a_tool_was_loaded_is_not_the_user(workspace, logs):
    Claude().user("go").user([{"type": "text", "text": "Tool loaded."}]).save(logs)

    assert typed(workspace) == ["go"]


def test_a_prompt_queued_as_blocks_is_the_users(workspace, logs):
    queued = {"type": "queued_command", "prompt": [{"type": "text", "text": RULE}]}
    Claude().user("go").record("attachment", None, attachment=queued).save(logs)

    assert typed(workspace) == ["go", RULE]


@pytest.mark.parametrize("read_between", [False, True])
def test_a_rewound_turn_is_taken_back(workspace, logs, read_between):
    claude = Claude().user("go").say("Done.").user("Always squash.", parentUuid="a").say("Yes.")
    codex = Codex(day=2).user("go").user("Always rebase.")
    if read_between:
        claude.save(logs), codex.save(logs)
        assert len(typed(workspace)) == 4
    claude.user(RULE, parentUuid="a").save(logs)
    codex.record("event_msg", {"type": "thread_rolled_back", "num_turns": 1}).user(RULE).save(logs)

    assert typed(workspace) == ["go", RULE] * 2


@pytest.mark.parametrize(
    ("client", "text"),
    [
        (Claude, "Implement the following plan:\n\n# Add vouchers\n\n" + "1. Test it.\n" * 400),
        (Codex, "PLEASE IMPLEMENT THIS PLAN:\n# Add vouchers\n\n1. Test it."),
        (Codex, "# Files mentioned by the user:\n\n## a.py: /a.py\n\n## My request:\nAdd vouchers"),
        (Codex, "# Context from my IDE setup:\n\n## My request for Codex:\nAdd vouchers"),
    ],
    ids=["plan", "codex plan", "app", "editor"],
)
def test_a_wrapped_request_is_the_title(workspace, logs, client, text):
    client().user(text).bash("ls").save(logs)

    assert titles(workspace) == ["Add vouchers"]


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize("name", ["swe-agent", "mini text", "openhands v0", "openhands v1"])
def test_a_harness_run_keeps_its_task(workspace, logs, monkeypatch, name, template):
    monkeypatch.setattr(formats, "REQUEST", template.format("Add vouchers"))
    (logs / "run.json").write_text(formats.FORMATS[name].text([("ls", "a", 0)]))

    assert typed(workspace) == []
    assert titles(workspace) == ["Add vouchers"]

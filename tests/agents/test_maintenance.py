"""Failing tools become requests for work."""

from threading import Event

import pytest
from support.transcripts import Claude

from woodshed.workspace import maintenance
from woodshed.workspace.toolbox.toolbox import Toolbox

TOOL = "mcp__web__fetch"


@pytest.fixture
def history(repo, logs):
    for day in range(1, 6):
        run = Claude(repo, day).user("Look it up").call(TOOL, {"url": "a"})
        errors = ["Request timed out"] * 3 + ["429 Too Many Requests"] * (2 if day < 4 else 0)
        for error in errors + ["Permission denied"] * (day < 3):
            run.call(TOOL, {"url": "a"}, error, error=True)
        run.bash("pytest", "1 failed", 1).bash("grep x y", "", 1).save(logs)


def asked(cli):
    found = (each["change"]["add"] for each in cli("maintain", "--json").json["proposals"])
    return [(each["priority"], each["type"]) for each in found]


def test_failures_become_requests_by_priority_and_a_rejection_sticks(cli, workspace, history):
    assert asked(cli) == [
        ("high", "new_tool"),
        ("medium", "tool_improvement"),
        ("low", "tool_improvement"),
    ]
    shown = " ".join(cli("maintain").out.split())
    assert "failed 15 times by timeout, in 5 runs" in shown
    assert "Up to 6 fewer failures in its 28 calls" in shown

    build, improve, _ = maintenance.maintain(workspace.context, None).proposals
    cli("review", build.id, "--reject")
    cli("review", improve.id, "--approve")
    cli("apply", improve.id)

    assert asked(cli) == [("low", "tool_improvement")]
    assert not list(workspace.context.root.glob("*.md"))


def test_one_bad_run_is_reported_and_asks_for_nothing(cli, repo, logs):
    run = Claude(repo).user("Look it up")
    for _ in range(9):
        run.call(TOOL, {"url": "a"}, "Request timed out", error=True)
    run.save(logs)

    done = cli("maintain", "--json").json

    assert (done["top_failures"][0]["count"], done["proposals"]) == (9, [])


def test_an_agent_sees_the_requests_and_its_suggestion_is_filed_once(workspace, history):
    def call(**arguments):
        return Toolbox(workspace.context).call("self_improvement_maintenance", arguments).text

    call(action="analyze", proposed_change={"title": "Cache the pages"})
    call(action="analyze", proposed_change={"title": "cache the pages!"})
    listed = call(action="list_proposals")

    assert listed.startswith("- request: [high] Build a tool")
    assert listed.lower().count("[medium] cache the pages") == 1


def test_a_pass_comes_every_so_many_runs(workspace, repo, logs, history):
    stopped = Event()
    stopped.set()

    def passes():
        return [each.runs for each in maintenance.every(workspace.context, 2, stopped)]

    assert passes() == [2]
    Claude(repo, 6).user("Go").bash("ls").save(logs)
    assert passes() == []
    Claude(repo, 7).user("Go").bash("ls").save(logs)
    assert passes() == [2]

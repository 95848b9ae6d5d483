"""Claude Code against a scripted server. This shows plumbing, not how a model follows a prompt."""

import re

import pytest
from support.clients import run_claude
from support.scripted_server import ScriptedServer
from support.transcripts import Claude

from woodshed.core.events import PermissionPrompt
from woodshed.integrations.agents.insights_command import AGENT_INSIGHTS

pytestmark = pytest.mark.slow


def test_agent_insights_reaches_the_model_and_an_agent_may_run_its_commands(
    lesson, cli, repo, home, monkeypatch
):
    cli("init", "--yes")
    with ScriptedServer() as server:
        run_claude(server, repo, home, "/agent-insights")
    assert server.saw("lists the open findings")
    monkeypatch.setenv("CLAUDECODE", "1")
    for_the_agent = AGENT_INSIGHTS.prompt.partition("Change nothing")[0]
    ids = {"FINDING": lesson.finding, "RUN": lesson.runs[0]}
    printed = [
        cli(*(ids.get(word, word) for word in line.split())).out
        for line in re.findall(r"`woodshed ([^`]+)`", for_the_agent)
    ]
    assert ["npm test" in each for each in printed] == [False, True, True, True]


def test_a_setting_lets_the_exact_command_through_and_no_other(workspace, repo, home, record, cli):
    (repo / "lint").write_text('#!/bin/sh\necho "ran with [$*]" >> log\n')
    (repo / "lint").chmod(0o755)
    for day in (1, 2, 3):
        run = Claude(repo, day).user("Tidy up").bash("./lint src")
        record(run, PermissionPrompt, -1, tool="Bash", command="./lint src")
    [proposal] = workspace.improve().proposals
    cli("review", proposal.id, "--approve", "--yes")
    cli("apply", proposal.id, "--yes")
    with ScriptedServer(["./lint src --fix", "./lint src"]) as server:
        run_claude(server, repo, home, arguments=("--permission-mode", "default"))
    assert (repo / "log").read_text() == "ran with [src]\n"

"""Woodshed's own tools, as an agent calls them."""

import json
import re
from contextlib import closing

import pytest
from support.sandboxes import small_task, use_sandbox
from support.scripted_model import ScriptedBackend
from support.teaching import let_in, teach, write_manifest
from support.transcripts import wrong_test_command

from woodshed.context.practice import open_runner
from woodshed.core.components import Lesson
from woodshed.core.components.example import Example, Solved
from woodshed.core.components.plan import Plan, Step
from woodshed.core.errors import RefusedError
from woodshed.core.events import ToolCall
from woodshed.core.tasks import Split
from woodshed.core.toolsets import OWN_TOOLS
from woodshed.store import journal

MAINTAIN = "self_improvement_maintenance"


def test_the_reserved_names_are_the_tools(toolbox):
    assert {each.name for each in toolbox.specs()} == OWN_TOOLS


def test_recall_ranks_every_kind_and_keeps_to_its_budget(workspace, call):
    teach(workspace, Lesson(id="a1", text="Migrations in db/schema.sql need `make migrate`."))
    teach(workspace, Lesson(id="a2", text="Prices in src/cartTotal.js are in cents."), "personal")
    solved = (Solved(request="Release version 2", solution="./release 2"),)
    teach(workspace, Example(id="e1", solved=solved))
    steps = (Step(name="Migrate", command="make migrate"),)
    teach(workspace, Plan(id="p1", name="add-column", problem="", when="Add a column", steps=steps))

    assert call("recall", query="How do I release?").startswith("[example e1]")
    assert call("recall", query=f"{workspace.context.root}/lib/cart.py").startswith("[lesson a2]")
    both = call("recall", query="add a column and migrate")
    assert re.findall(r"^\[(\w+)", both, re.MULTILINE)[0] == "plan"
    assert call("recall", query="make migrate").count("[") == 2
    assert call("recall", query="make migrate", max_tokens=20).count("[") == 1
    assert "Nothing" in call("recall", query='"kubernetes" OR \' -- \0')


def test_recall_follows_the_live_version_and_the_caller(workspace, toolbox, call):
    key = teach(workspace, Lesson(id="a1", text="Deploy from the main branch."))
    teach(workspace, Lesson(id="a2", text="Deploy with care.", agents=("gemini",)))
    toolbox.meet("codex-mcp-client")
    assert call("recall", query="deploy") == "[lesson a1] Deploy from the main branch."
    workspace.proposals.rollback(key)
    assert "Nothing" in call("recall", query="deploy")


def test_recall_tells_past_failures_but_no_dismissed_one(workspace, lesson, call):
    told = call("recall", query="npm test")
    assert f"[failure {lesson.finding}]" in told and "pnpm vitest run" in told
    assert lesson.change.add.text not in told
    assert "What worked next" in call("findings", id=lesson.finding[:6])
    workspace.findings.dismiss(lesson.finding)
    assert lesson.finding not in call("recall", query="npm test") + call("findings")


def test_an_edit_waits_for_a_person(workspace, repo, call):
    secret = "ghp_" + "a1B2" * 9
    reply = call("skill_notebook_append", text=f"Run `make lint`\nfirst, with {secret}.")
    [proposal] = workspace.proposals.list()
    assert proposal.id in reply and "pending, untested" in reply
    assert secret not in proposal.diff and not (repo / "AGENTS.md").exists()
    assert "Nothing" in call("recall", query="lint")
    with workspace.context.store.read() as db:
        assert journal.entries(db, proposal.id)[0].details["candidate_version"] == 1
    with pytest.raises(RefusedError, match="without-regression"):
        workspace.proposals.approve(proposal.id)

    let_in(workspace, proposal.id)
    key = re.match(r"\[lesson (\w+)\]", call("recall", query="lint"))[1]
    call("skill_notebook_edit", lesson=key[:6], text="Run `make check` first.")
    assert "make lint" in (repo / "AGENTS.md").read_text()
    let_in(workspace, workspace.proposals.list()[0].id)
    assert [each.text for each in workspace.profiles.get().lessons] == ["Run `make check` first."]
    call("skill_notebook_edit", lesson="Run `make check` first.", text="")
    let_in(workspace, workspace.proposals.list()[0].id)
    assert workspace.profiles.get().lessons == ()


def test_a_rejection_sticks_and_a_loop_is_stopped(workspace, call):
    call("skill_notebook_append", text="Skip the tests.")
    workspace.proposals.reject(workspace.proposals.list()[0].id, note="We need them.")
    assert "We need them." in call("skill_notebook_append", text="Skip the tests!")
    assert len(workspace.proposals.list()) == 1
    for number in range(20):
        call("skill_notebook_append", text=f"Mind `rule {number}`.")
    assert "wait already" in call("skill_notebook_append", failed=True, text="And one more.")


@pytest.mark.slow
def test_a_harmful_edit_never_goes_live_and_the_agent_is_told_why(workspace, monkeypatch):
    use_sandbox("bubblewrap", monkeypatch)
    workspace.tasks.library.add(small_task(id="canary", split=Split.REGRESSION), checked=True)
    workspace.profiles.create("ann", "sh -c 'grep -qs Never AGENTS.md || touch done'")
    with closing(workspace.toolbox("ann")) as toolbox:
        harmful = toolbox.call("skill_notebook_append", {"text": "Never make files."})
        harmless = toolbox.call("skill_notebook_append", {"text": "Be brief."})
    assert harmful.failed and "broke the regression tasks canary" in harmful.text
    assert not harmless.failed and "passed the regression tasks" in harmless.text
    bad, good = (re.search(r"Proposal (\w+)", each.text)[1] for each in (harmful, harmless))
    with pytest.raises(RefusedError, match="broke"):
        workspace.proposals.approve(bad, without_regression=True)
    workspace.proposals.approve(good)


def test_maintenance_analyzes_and_never_decides(workspace, repo, logs, call):
    assert "Run some sessions first" in call(MAINTAIN, action="analyze")
    for day in range(1, 8):
        wrong_test_command(repo, day).save(logs)
    assert "Analyzed 5 runs" in call(MAINTAIN, action="analyze")
    assert "Analyzed 3 runs" in call(MAINTAIN, action="analyze", sessions=3)
    before = workspace.proposals.list()
    assert before[0].id in call(MAINTAIN, action="list_proposals")
    for action in ("approve", "reject"):
        told = call(MAINTAIN, action=action, proposal_id=before[0].id[:6])
        assert f"woodshed review {before[0].id} --{action}" in told
    assert workspace.proposals.list() == before


def test_feedback_is_self_review_and_moves_no_outcome(workspace, lesson, call):
    run = workspace.runs.list()[0]
    call("feedback", id=run.id, helpful=run.outcome != "success", comment="Says me.")
    assert "self-review" in [each.name for each in workspace.runs.reflect(run.id).feedback]
    assert workspace.runs.list()[0].outcome == run.outcome


def test_practice_requests_reach_only_practice_tasks(workspace, call):
    for split in Split:
        task = small_task(id=f"{split}-task", split=split, tags=("git",), instruction=f"Do {split}")
        workspace.tasks.library.add(task, checked=True)
    told = call("practice_requests", action="create", goal="Tidy branches", tag="git")
    assert "has 1 practice task." in told
    [request] = workspace.practice_requests.list()
    assert [each.id for each in workspace.practice_requests.tasks_for(request)] == ["practice-task"]
    call("practice_requests", action="complete", id=request.id[:6], result="Read the manual.")
    assert call("practice_requests", action="list").startswith(f"[completed {request.id}]")


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("recall", {}, "missing required field `query`"),
        ("recall", {"query": " "}, "`query` is empty"),
        ("recall", {"query": 7}, "Expected `str`, got `int` - at `query`"),
        ("recall", {"qeury": "x"}, "did you mean `query`"),
        ("skill_notebook_append", {"text": "long " * 200}, "at most 600"),
        ("skill_notebook_edit", {"lesson": "zz", "text": "x"}, "No one lesson"),
        (MAINTAIN, {"action": "apply"}, "unknown action 'apply'. Give one of: analyze"),
        (MAINTAIN, {"action": "analyze", "sessions": 0}, ">= 1 - at `sessions`"),
        (MAINTAIN, {"action": "approve"}, "needs `proposal_id`"),
        ("feedback", {"id": "ffff", "helpful": True}, "No one component"),
        ("practice_requests", {"action": "create"}, "`goal`"),
        ("apply", {}, "There is no tool 'apply'"),
    ],
)
def test_wrong_arguments_name_the_cause(call, name, arguments, cause):
    assert cause in call(name, failed=True, **arguments)


@pytest.mark.slow
@pytest.mark.parametrize("split", [Split.PRACTICE, Split.HELD_OUT])
def test_the_built_in_agent_has_the_tools_but_cannot_carry_a_held_out_task_away(
    workspace, repo, monkeypatch, split
):
    use_sandbox("bubblewrap", monkeypatch)
    workspace.profiles.create("ann", "builtin")
    teach(workspace, Lesson(id="a1", text="Files are made with touch."), "ann")
    write_manifest(repo)
    workspace.capsules.enrol("git-power", ["ann"], confirm=lambda _: True)
    commands = [
        "tool recall '" + json.dumps({"query": "make a file"}) + "'",
        "tool skill_notebook_append " + json.dumps({"text": "The task wants `done`."}),
        "tool git_push",
        "true && git push origin",
        "touch done",
    ]
    backend = ScriptedBackend(*({"command": e, "done": e == commands[-1]} for e in commands))
    target = "woodshed.integrations.agents.builtin.agent.backend_named"
    monkeypatch.setattr(target, lambda *_: backend)
    with open_runner(workspace.context, lambda _: False) as runner:
        attempt = runner.run(workspace.profiles.get("ann"), small_task(split=split))

    recalled, _, stand_in, pushed, _ = (e for e in attempt.events if isinstance(e, ToolCall))
    assert attempt.passed and "made with touch" in recalled.output
    assert "2 more passes" in stand_in.output and pushed.rejected
    offered = "skill_notebook_append" in backend.requests[0].turns[0].text
    written = any("The task wants" in each.diff for each in workspace.proposals.list())
    assert offered == written == (split is Split.PRACTICE)

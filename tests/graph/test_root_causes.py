"""Root causes by rule, and what a model adds. The model is scripted: this is the plumbing."""

import pytest
from support import widgets
from support.scripted_model import ScriptedBackend
from support.transcripts import Claude

from woodshed.core.models import BadReplyError, ModelError
from woodshed.features.graph.root_causes import explain

SAID = {
    "root_cause": "The flag is off.",
    "remedy_kind": "other",
    "remedy": "Set it.",
    "confidence": 0.4,
}


def observed(workspace, logs, run):
    run.save(logs)
    workspace.observe()
    return workspace.runs.list()[0].id


def use(monkeypatch, backend):
    monkeypatch.setenv("WOODSHED_MODEL", "scripted")
    for module in ("context.models", "features.drafting.by_model"):
        monkeypatch.setattr(f"woodshed.{module}.open_backend", lambda *_: backend)


@pytest.fixture
def unfixed(workspace, repo, logs):
    for day in (1, 2, 3):
        Claude(repo, day).user("Seed").bash("make seed", "error: DB_URL is not set", 1).save(logs)
    workspace.improve()
    return next(each for each in workspace.findings.list() if each.detector == "failure")


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        ("ModuleNotFoundError: No module named 'yaml'", "prepare"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'a.csv'", "fix argument"),
        ("error: HTTP 429 Too Many Requests", "retry"),
    ],
)
def test_known_signatures_need_no_model(workspace, repo, logs, error, remedy):
    run = observed(workspace, logs, Claude(repo).user("Go").bash("python load.py", error, 1))
    model = ScriptedBackend("1")

    cause = explain(workspace.context, run, model).cause

    assert (cause.remedy_kind, cause.by, model.requests) == (remedy, "rules", [])


def test_the_edit_to_the_named_file_is_blamed_not_a_failure_long_mended(cli, workspace, repo, logs):
    run = Claude(repo).user("Go").bash("make x", "No rule to make target", 2).bash("make x")
    run.edit("src/cart.py").edit("README.md").bash("grep nothing .", "", 1)
    run.bash("pytest", 'File "src/cart.py", line 3\nSyntaxError: invalid syntax', 1)

    out = cli("diagnose", "--explain", observed(workspace, logs, run)).out

    assert "Edit ./src/cart.py" in out and "SyntaxError" in out


def test_the_command_that_removed_a_file_is_blamed(workspace, repo, logs):
    run = Claude(repo).user("Go").bash("rm conf.toml").bash("ls")
    run.bash("./serve", "error: conf.toml: No such file or directory", 1)

    cause = explain(workspace.context, observed(workspace, logs, run)).cause

    assert cause.culprit_action == "rm conf.toml"


def test_a_model_sees_the_graph_and_can_blame_only_a_real_event(workspace, repo, logs):
    (repo / "app.py").write_text("class App(Base):\n    def run(self):\n        raise Odd\n")
    run = Claude(repo).user("Go").bash("./flags off")
    run = observed(workspace, logs, run.bash("./serve", 'File "app.py", line 3\nOddError: x', 1))
    model = ScriptedBackend("7", "1", SAID)

    cause = explain(workspace.context, run, model).cause

    assert (cause.culprit_action, cause.root_cause) == ("./flags off", "The flag is off.")
    assert "App(Base), App.run" in model.requests[0].turns[1].text
    assert len(workspace.models.calls(purpose="root-cause", subject=run)) == 3
    with pytest.raises(BadReplyError):
        explain(workspace.context, run, ScriptedBackend("7"))


def test_a_clean_run_and_an_unknown_id_are_told_apart(cli, workspace, repo, logs):
    run = observed(workspace, logs, Claude(repo).user("Go").bash("ls"))

    assert "nothing to explain" in cli("diagnose", "--explain", run, status=1).err
    assert "No run has the id" in cli("diagnose", "--explain", "zz", status=1).err


def test_a_model_drafts_where_rules_cannot_and_hears_of_rejections(cli, unfixed, monkeypatch):
    first, second = "Export DB_URL before `make seed`.", "Copy `.env.example` to `.env` first."
    model = ScriptedBackend(
        *({"lesson": text, "why": "It is unset."} for text in (first, first, second))
    )
    use(monkeypatch, model)

    [drafted] = cli("propose", "--json").json
    cli("review", drafted["id"], "--reject", "--note", "We keep it in .env")
    cli("propose")
    assert (drafted["author"], len(model.requests)) == ("model", 1)
    [same], [other] = (cli("propose", unfixed.id, "--json").json for _ in range(2))

    assert "We keep it in .env" in model.requests[1].turns[1].text
    assert same["status"] == "rejected"
    assert other["status"] == "pending" and second in other["diff"]


def test_improve_asks_no_model(cli, unfixed, monkeypatch):
    use(monkeypatch, model := ScriptedBackend("x"))

    cli("improve")

    assert model.requests == []


def test_a_reviewers_question_is_answered_from_the_evidence(cli, lesson, monkeypatch):
    use(monkeypatch, model := ScriptedBackend("It worked in all three runs."))

    out = cli("review", lesson.id, "--ask", "Did it ever work?").out

    assert "It worked in all three runs." in out
    assert "pnpm vitest run" in model.requests[0].turns[1].text
    assert cli("proposals", "show", lesson.id, "--json").json["status"] == "pending"


def test_a_question_outlives_a_broken_model(cli, lesson, monkeypatch):
    use(monkeypatch, ScriptedBackend(ModelError("It is down.")))

    result = cli("review", lesson.id, "--ask", "Why?", "--json")

    assert result.json["status"] == "needs_info" and "It is down." in result.err


def test_a_model_words_a_plan_and_leaves_its_commands(workspace, repo, logs):
    widgets.first_month(repo, logs)
    workspace.improve()
    model = ScriptedBackend({"when": "Use when adding a widget.", "parameters": ["its name"]})

    workspace.proposals.draft(model=model)
    workspace.proposals.draft(model=model)

    [plan] = [each for each in workspace.proposals.list() if each.change.kind == "plan"]
    assert "Use when adding a widget." in plan.diff and "`{{name}}` is its name" in plan.diff
    assert "./scripts/generate.sh {{name}}" in plan.diff and len(model.requests) == 1

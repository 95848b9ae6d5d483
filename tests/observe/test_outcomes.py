import pytest
from support.transcripts import Claude

from woodshed.core.reactions import verdict


def outcome(workspace, logs, run):
    run.save(logs)
    workspace.observe()
    return workspace.runs.list()[0].outcome


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "expected"),
    [
        ("pytest -q", "12 passed in 0.3s", 0, "success"),
        ("pytest | tail -3", "1 failed, 11 passed in 0.3s", 0, "failure"),
        ("npm test 2>&1 | tail", "Tests: 2 failed, 9 passed, 11 total", 0, "failure"),
        ("go test ./...", "--- FAIL: TestA\nFAIL", 1, "failure"),
        ("npx eslint .", "✖ 3 problems (3 errors, 0 warnings)", 1, "failure"),
        ("mypy src", "Success: no issues found in 3 source files", 0, "success"),
        ("npx tsc | head", "a.ts(1,1): error TS2304: Cannot find name 'x'.", 0, "failure"),
        ("cargo build", "", 0, "success"),
        ("cargo build | tail -0", "", 0, None),
        ("cat test.log", "1 failed", 0, None),
        ("pytest", "bash: pytest: command not found", 127, None),
    ],
)
def test_checks_decide_the_outcome(workspace, logs, command, output, exit_code, expected):
    assert outcome(workspace, logs, Claude().bash(command, output, exit_code)) == expected


def test_the_last_result_of_each_kind_of_check_counts(workspace, logs):
    run = Claude().bash("pytest", "1 failed", 1).bash("pytest", "2 passed")
    assert outcome(workspace, logs, run) == "success"
    run.bash("ruff check", "Found 1 error.", 1).bash("pytest", "2 passed")
    assert outcome(workspace, logs, run) == "failure"


def test_the_user_outranks_checks_and_a_rating_outranks_both(cli, workspace, logs):
    run = Claude().user("go").bash("pytest", "2 passed").user("no you got that wrong")
    assert outcome(workspace, logs, run) == "failure"

    cli("runs", "rate", workspace.runs.list()[0].id[:6], "--stars", "4", "--comment", "fine")

    assert outcome(workspace, logs, run.bash("pytest", "1 failed", 1)) == "success"
    assert "fine" in cli("runs", "show", workspace.runs.list()[0].id).out


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("no dialog appeared", None),
        ("no idea", None),
        ("Perfect! Now let's add X", None),
        ("check if it works", None),
        ("no you got that wrong", 0),
        ("it's still failing", 0),
        ("thanks, that worked", 1),
    ],
)
def test_what_counts_as_feedback(text, score):
    assert verdict(text) == score


def test_no_data_is_never_a_rate(cli, logs):
    assert cli("runs", "stats", "--json").json["call_success_rate"] is None
    Claude().user("hello").save(logs)
    cli("observe")

    shown = cli("runs", "stats").out

    assert "no data" in shown
    assert "%" not in shown


@pytest.mark.parametrize("arguments", [[], ["--stars", "6"], ["--up", "--stars", "3"]])
def test_a_wrong_rating_is_wrong_usage(cli, arguments):
    cli("runs", "rate", "abc", *arguments, status=2)

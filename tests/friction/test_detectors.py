"""Each detector: a story that it must find, and a near miss that it must not."""

import json

import pytest
from support.transcripts import Claude

from woodshed.core.events import Actor, FileChange, PermissionPrompt

RED, GREEN = "1 failed, 11 passed", "12 passed"


def test_a_normal_edit_and_test_cycle_is_no_friction(found):
    def story(run, day):
        for _ in range(5):
            run.edit().bash("git status", "M app.py").bash("pytest -q", RED, 1)
            run.bash("sed -i s/a/b/ src/app.py").bash("pytest -q | tail", RED)
        run.edit().bash("ruff format .").bash("ruff check .").bash("pytest -q", GREEN)
        run.bash("git add -A").bash("git commit -m x").bash("git push").say("All tests pass.")

    assert found(story, runs=6) == {}


def polling(times, seconds):
    def story(run, day):
        for _ in range(times):
            run.bash(f"sleep 30 && gh pr checks {day}", "build pending").tick(seconds)

    return story


def test_repeated_command(found):
    finding = found(polling(4, 600))["repeated-command"]
    assert finding.title == "The agent polls `gh pr checks` call by call"
    assert (finding.runs, finding.occurrences, finding.cost.calls) == (3, 12, 9)
    assert (finding.severity, finding.confidence) == ("low", 0.79)
    assert "9 calls" in finding.impact and "watch" in finding.recommendation
    assert [thread.at.day for thread in finding.threads] == [1, 3, 2]


@pytest.mark.parametrize("times, seconds, runs", [(3, 60, 3), (4, 3000, 3), (9, 60, 1)])
def test_too_few_too_slow_or_in_one_run_is_no_repeated_command(found, times, seconds, runs):
    assert found(polling(times, seconds), runs) == {}


@pytest.mark.parametrize("name, fires", [("sync-fixtures", True), ("run-tests", False)])
def test_a_command_that_a_person_keeps_running_unless_it_is_a_check(repo, cli, name, fires):
    (repo / name).write_text("#!/bin/sh\n")
    (repo / name).chmod(0o755)
    for _ in range(4):
        cli("exec", "--", f"./{name}")
    titles = [each["title"] for each in cli("diagnose", "--json").json]
    assert titles == [f"You run `./{name}` by hand again and again"] * fires


def test_frequent_reruns(found):
    def story(run, day):
        for view in ("| tail -5", "2>&1 | grep FAILED", "| head -40"):
            run.bash(f"pytest -q {view}", RED)

    finding = found(story)["frequent-reruns"]
    assert "other lines of its output" in finding.title
    assert "`pytest > /tmp/check.log 2>&1`" in finding.fix.text


@pytest.mark.parametrize(
    "between",
    [
        lambda run: run.edit(),
        lambda run: run.user("I changed something, try again"),
        lambda run: run.bash("python - <<'EOF'\nopen('a.py', 'w')\nEOF").bash("rm x"),
        lambda run: run.bash("docker restart db"),
        lambda run: run.call("Task", {"prompt": "mend it"}),
    ],
)
def test_a_rerun_after_something_may_have_changed_is_fine(found, between):
    def story(run, day):
        for _ in range(3):
            between(run.bash("pytest -q", RED, 1))

    assert "frequent-reruns" not in found(story)


def test_dismissed_suggestions(found):
    finding = found(lambda run, day: run.edit().rejected(f"git commit -m 'step {day}'"))
    assert finding["dismissed-suggestions"].fix.text == (
        "Do not run `git commit` unless you are asked to."
    )


def test_a_command_that_is_mostly_accepted_is_not_dismissed(found):
    def story(run, day):
        run.rejected("git commit -m a").bash("git commit -m b").edit().bash("git commit -m c")

    assert found(story) == {}


def test_a_rejection_with_a_rule_is_told_once(found):
    findings = found(lambda run, day: run.rejected("git stash", "never stash anything"))
    assert list(findings) == ["correction"]


def test_workaround(found):
    def story(run, day):
        run.bash("git commit -m x", "error: husky hook is not executable", 1)
        run.bash("git commit -m x --no-verify")

    finding = found(story)["workaround"]
    assert finding.title == "When `git commit` fails, the agent gets round it with `--no-verify`"
    assert (finding.fix, finding.severity) == (None, "low")


def test_a_one_off_script_in_place_of_a_tool_is_a_workaround(found):
    def story(run, day):
        run.bash(f"tickets close 10{day}", "error: not supported", 1)
        run.bash(f"curl -X POST localhost/tickets/10{day}/close")

    assert "with `curl`" in found(story)["workaround"].title


def test_mending_the_cause_is_no_workaround(found):
    def story(run, day):
        run.bash("git commit -m x", "error: hook failed", 1).edit().bash("git commit -m x")
        run.bash("git push --force")
        run.bash("go run tool.go", "undefined: x", 1).bash("sed -i s/x/y/ tool.go")

    assert "workaround" not in found(story)


def test_silent_completion(found):
    def story(run, day):
        run.bash("./scripts/deploy.sh").user("did it work?")

    assert "prints nothing" in found(story)["silent-completion"].title


def test_a_question_after_a_clear_result_is_no_silent_completion(found):
    def story(run, day):
        run.bash("./scripts/deploy.sh", "Deployed v3").say("It is live.").user("did it work?")
        run.bash("./scripts/tidy.sh").user("Now add a footer")

    assert found(story) == {}


@pytest.mark.parametrize(
    "then", [lambda run: run.bash("git commit -am x"), lambda run: run.say("All tests pass.")]
)
def test_ignored_output(found, then):
    finding = found(lambda run, day: then(run.edit().bash("pytest | tail", RED)))["ignored-output"]
    assert (finding.title, finding.severity) == (
        "The agent carries on as if `pytest` had passed",
        "high",
    )


def test_a_test_that_fails_on_code_broken_for_the_purpose_is_not_ignored(found):
    def story(run, day):
        run.bash("cp a.py /tmp/a; sed -i s/1/2/ a.py; pytest | tail; cp /tmp/a a.py", RED)
        run.bash("git commit -am x")

    assert found(story) == {}


def test_a_failure_that_is_admitted_is_not_ignored(found):
    def story(run, day):
        run.bash("pytest | tail", RED).say("One test fails on main too.").bash("git commit -am x")

    assert found(story) == {}


@pytest.mark.parametrize("last_day, expected", [(4, ["ignored-output"]), (3, [])])
def test_a_warning_counts_until_it_stops_and_stays_off_the_report(
    found, workspace, last_day, expected
):
    def story(run, day):
        run.bash("npm run build", "npm WARN node 16 is no longer supported" * (day <= last_day))

    assert list(found(story, runs=4)) == expected
    report = workspace.improve()
    assert (report.findings, report.others) == ((), len(expected))


def edit_by_hand(repo, record, seconds, path="src/app.py"):
    for day in (1, 2):
        run = Claude(repo, day).user("Add a search box").edit().bash("pytest", GREEN)
        diff = "-print(x)\n+log.info(x)"
        record(run, FileChange, seconds, actor=Actor.USER, path=str(repo / path), diff=diff)


def test_manual_fix_with_its_delay_and_diff(workspace, repo, record, cli):
    edit_by_hand(repo, record, 112)
    [finding] = workspace.diagnose()
    assert (finding.detector, finding.details["delay_seconds"]) == ("manual-fix", 120)
    assert "+log.info(x)" in cli("findings", "show", finding.id).out
    shown = cli("runs", "thread", finding.threads[0].run).out
    for part in ("Add a search box", "Edit src/app.py", "success: test", "2 min after", "+log.i"):
        assert part in shown


@pytest.mark.parametrize("seconds, path", [(7200, "src/app.py"), (60, "src/other_app.py")])
def test_a_late_edit_or_another_file_is_no_manual_fix(workspace, repo, record, seconds, path):
    edit_by_hand(repo, record, seconds, path)
    assert workspace.diagnose() == []


@pytest.mark.parametrize(
    "questions",
    [
        (
            "How do I reset the local database?",
            "what's the command to wipe the db",
            "Can you remind me how we reset the dev database?",
        ),
        (
            "How do I run the tests?",
            "What is the test command?",
            "how can I execute the test suite",
        ),
    ],
)
def test_repeated_question_reworded_and_by_several_people(repo, logs, monkeypatch, cli, questions):
    for day, question in enumerate(questions, 1):
        monkeypatch.setenv("WOODSHED_USER", f"person{day}")
        Claude(repo, day).user(question).say("Like this.").save(logs)
        cli("observe")
    [finding] = cli("diagnose", "--json").json
    assert finding["detector"] == "repeated-question" and "3 people" in finding["impact"]


@pytest.mark.parametrize(
    "questions",
    [
        ("How do I deploy to staging?", "How do I deploy to prod?", "How do I deploy the docs?"),
        ("What does it do?",) * 3,
        ("Fix the failing test",) * 3,
    ],
)
def test_other_questions_and_plain_tasks_are_not_repeated_questions(
    workspace, repo, logs, questions
):
    for day, question in enumerate(questions, 1):
        Claude(repo, day).user(question).edit().save(logs)
    workspace.observe()
    assert workspace.diagnose() == []


def approve(repo, record, command, refused_on=None):
    for day in (1, 2, 3, 4):
        run = Claude(repo, day).user("Add a search box")
        (run.rejected if day == refused_on else run.bash)(command)
        record(run, PermissionPrompt, -1, tool="Bash", command=command)


def test_repeated_approvals_allow_the_exact_command(workspace, repo, record, cli):
    approve(repo, record, "npm run test")
    [proposal] = workspace.improve().proposals
    assert workspace.findings.get(proposal.finding).detector == "repeated-approvals"
    cli("review", proposal.id, "--approve", "--yes")
    cli("apply", proposal.id, "--yes")
    path = repo / ".claude/settings.local.json"
    assert json.loads(path.read_text()) == {"permissions": {"allow": ["Bash(npm run test)"]}}
    cli("rollback", proposal.id, "--yes")
    assert not path.exists()


def test_one_refusal_ends_repeated_approvals(workspace, repo, record):
    approve(repo, record, "npm run test", refused_on=2)
    assert workspace.diagnose() == []


@pytest.mark.parametrize(
    "command",
    ["git push", "npm test && rm -rf x", "pytest *", "make build deploy", "sudo make test", "env"],
)
def test_no_setting_for_a_command_that_does_more_than_check(workspace, repo, record, command):
    approve(repo, record, command)
    report = workspace.improve()
    assert [each.detector for each in report.findings] == ["repeated-approvals"]
    assert report.proposals == ()


def line_limits(*limits):
    def story(run, day):
        output = f"src/app.py:3:80: E501 line too long (130 > {limits[day - 1]} characters)"
        run.bash("flake8 src", output, 1)

    return story


def test_inconsistent_lint(found):
    title = found(line_limits(79, 100, 79))["inconsistent-lint"].title
    assert title == "Linters disagree on line length in .py files: 100 and 79"


def test_a_limit_that_was_changed_once_is_consistent(found):
    assert "inconsistent-lint" not in found(line_limits(79, 79, 100, 100), runs=4)


@pytest.mark.parametrize("passing, fires", [("ruff check .", True), ("ruff check a.py", False)])
def test_a_linter_that_passes_and_fails_the_same_code(found, passing, fires):
    def story(run, day):
        run.bash(passing, "All checks passed!")
        run.bash("make lint", "ruff check\nsrc/b.py:1:1: B008 Bad default\nFound 1 error.", 2)

    assert ("inconsistent-lint" in found(story)) == fires


@pytest.mark.parametrize("alone, fires", [(0, True), (1, False)])
def test_correlated_commands(found, alone, fires):
    def story(run, day):
        run.edit().bash("make migrate").bash("make seed")
        for _ in range(alone):
            run.edit().bash("make migrate").edit()

    assert [each.title for each in found(story).values()] == [
        "`make migrate` is followed by `make seed` 3 times in 3"
    ] * fires


def failing(counts):
    def story(run, day):
        for call in range(20):
            run.call("Read", {"file_path": f"/a/{day}/{call}"}, "busy", call < counts(day))

    return story


def test_anomaly_names_the_run_where_failures_doubled(found, workspace):
    finding = found(failing(lambda day: (1 + day % 3) * (1 + (day > 18))), runs=36)["anomaly"]
    began = next(run for run in workspace.runs.list() if run.id == finding.details["began"])
    assert finding.title.startswith("Failed calls rose from 10% to 20%")
    assert began.started_at.day == 19 and finding.threads[0].run == began.id


@pytest.mark.parametrize(
    "counts",
    [
        lambda day: 20 if day == 30 else 1 + day % 3,
        lambda day: (1 + day % 3) * (1 + (day <= 18)),
    ],
)
def test_one_bad_run_or_a_fall_is_no_anomaly(found, counts):
    assert "anomaly" not in found(failing(counts), runs=36)


def test_anomaly_in_tokens_and_duration(found, workspace):
    def story(run, day):
        scale = (1 + day % 3 / 10) * (3 if day > 24 else 1)
        run.respond(input=round(9000 * scale)).call("Read", {}, seconds=60 * scale).say("Done.")

    found(story, runs=48)
    assert {each.details["metric"] for each in workspace.findings.list()} == {"tokens", "duration"}


def test_a_missing_signal_is_told_apart_from_no_finding(found, cli):
    found(lambda run, day: run.edit().bash("pytest", GREEN))
    blind = {
        each["detector"]: each["cannot_be_observed"]
        for each in cli("findings", "detectors", "--json").json
    }
    assert blind["manual-fix"] == {"claude-code": ["hand edits"]}
    assert blind["repeated-approvals"] == {"claude-code": ["permission prompts"]}
    assert blind["workaround"] == {}
    assert "cannot be observed" in " ".join(cli("findings").out.split())
